// Package stub answers the HTTP requests that the config lists, and records the writes among them.
package stub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/excerpt"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// A Stub answers the requests that match it. Writes become actions of kind http.<Name>.
type Stub struct {
	Name string
	// Match is an optional method, then a host and path in which * stands for any text.
	Match  string
	Status int
	Body   string
}

type matcher struct {
	Stub
	method     string
	host, path *regexp.Regexp
}

var matchSyntax = regexp.MustCompile(`^(?:([A-Za-z]+|\*)\s+)?(?:https?://)?([^/\s:?]+)(?::\d+)?(/[^\s?]*)?$`)

// New tries the stubs in order. It names the index of a stub whose Match cannot be read.
func New(stubs []Stub) (service.Backend, error) {
	var all []matcher
	for i, stub := range stubs {
		parts := matchSyntax.FindStringSubmatch(strings.TrimSpace(stub.Match))
		if parts == nil {
			return nil, usererr.New("network.stubs[%d].match: %q is not a method and an address", i, stub.Match).
				Fix("Write it like \"POST hooks.slack.com/*\", with no query")
		}
		method, host, path := cmp.Or(parts[1], "*"), parts[2], cmp.Or(parts[3], "/*")
		all = append(all, matcher{stub, strings.ToUpper(method), text.Wildcard(strings.ToLower(host)), text.Wildcard(path)})
	}
	return server{matchers: all}, nil
}

func (s server) Serve(w http.ResponseWriter, r *http.Request) bool {
	for _, m := range s.matchers {
		if (m.method == "*" || m.method == r.Method) && m.host.MatchString(httpproxy.Host(r)) && m.path.MatchString(cmp.Or(r.URL.Path, "/")) {
			m.serve(s.trial.Journal, s.trial.Gate, s.bodyKeeps(m.Name), w, r)
			return true
		}
	}
	return false
}

func (s *Stub) serve(j *journal.Journal, gate *writegate.Gate, bodyKeeps []string, w http.ResponseWriter, r *http.Request) {
	event := recorder.Event{Millis: j.Millis(), Wire: recorder.WireHTTP, Summary: httpproxy.RequestLine(r), Detail: recorder.Fields{"stub": s.Name}}
	if !httpproxy.IsWrite(r) {
		event.Outcome = fmt.Sprint(cmp.Or(s.Status, http.StatusOK))
		if s.Body != "" {
			event.Detail["reply"] = excerpt.Reply(r, []byte(s.Body))
		}
		j.Event(event)
		s.answer(w)
		return
	}
	body, err := httpproxy.ReadBody(j, r)
	if err != nil {
		httpproxy.WriteError(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	action := recorder.Action{Kind: kinds.HTTP + s.Name, Fields: requestFields(r, body, bodyKeeps), IdempotencyKey: r.Header.Get("Idempotency-Key")}
	gate.Pass(writegate.Plain{Journal: j, Event: event, Actions: []recorder.Action{action}, Accept: s.answer, Reject: httpproxy.WriteError}).Send(w)
}

func (s *Stub) answer(w http.ResponseWriter) {
	if json.Valid([]byte(s.Body)) {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(cmp.Or(s.Status, http.StatusOK))
	_, _ = io.WriteString(w, s.Body) // the agent may have hung up
}
