package httpproxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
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

// Stubs are tried in order.
type Stubs []matcher

type matcher struct {
	Stub
	method     string
	host, path *regexp.Regexp
}

var matchSyntax = regexp.MustCompile(`^(?:([A-Za-z]+|\*)\s+)?(?:https?://)?([^/\s:?]+)(?::\d+)?(/[^\s?]*)?$`)

// NewStubs names the index of a stub whose Match cannot be read.
func NewStubs(stubs []Stub) (Stubs, error) {
	var all Stubs
	for i, stub := range stubs {
		parts := matchSyntax.FindStringSubmatch(strings.TrimSpace(stub.Match))
		if parts == nil {
			return nil, fmt.Errorf("network.stubs[%d].match: %q is not a method and an address.\n"+
				"Write it like \"POST hooks.slack.com/*\", with no query", i, stub.Match)
		}
		method, host, path := cmp.Or(parts[1], "*"), parts[2], cmp.Or(parts[3], "/*")
		all = append(all, matcher{stub, strings.ToUpper(method), wildcard(strings.ToLower(host)), wildcard(path)})
	}
	return all, nil
}

func wildcard(pattern string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
}

// Find returns the first stub that matches, or nil.
func (s Stubs) Find(r *http.Request) *Stub {
	for _, m := range s {
		if (m.method == "*" || m.method == r.Method) && m.host.MatchString(Host(r)) && m.path.MatchString(cmp.Or(r.URL.Path, "/")) {
			return &m.Stub
		}
	}
	return nil
}

// IsWrite reports whether a request may change something.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
}

// ServeStub answers a request and records it. It is no method, as Stub is public through package tap.
func ServeStub(s *Stub, j *journal.Journal, d *writegate.Gate, w http.ResponseWriter, r *http.Request) {
	event := recorder.Event{Millis: j.Millis(), Wire: recorder.WireHTTP, Summary: RequestLine(r), Detail: recorder.Fields{"stub": s.Name}}
	if !IsWrite(r) {
		event.Outcome = fmt.Sprint(cmp.Or(s.Status, http.StatusOK))
		j.Event(event)
		s.answer(w)
		return
	}
	body, err := ReadBody(j, r)
	if err != nil {
		writeError(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	action := recorder.Action{Kind: "http." + s.Name, Fields: requestFields(r, body), IdempotencyKey: r.Header.Get("Idempotency-Key")}
	d.Pass(writegate.Plain{Journal: j, Event: event, Actions: []recorder.Action{action}, Accept: s.answer, Reject: writeError}).Send(w)
}

func (s *Stub) answer(w http.ResponseWriter) {
	if json.Valid([]byte(s.Body)) {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(cmp.Or(s.Status, http.StatusOK))
	_, _ = io.WriteString(w, s.Body) // the agent may have hung up
}
