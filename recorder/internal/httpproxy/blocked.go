package httpproxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// Unreadable says why a connection gave no request.
type Unreadable string

// The reasons, each with its remedy.
const (
	Untrusted Unreadable = "it would not finish TLS with the gateway. Have its client trust the file that SSL_CERT_FILE names"
	NotHTTP   Unreadable = "it did not speak HTTP. If the agent needs that service, list its host and port in network.allow"
)

// Block refuses a request that nothing serves.
func Block(j *journal.Journal, w http.ResponseWriter, r *http.Request) {
	call := callOf(r)
	BlockBecause(j, w, r, fmt.Sprintf("The agent called %s, which is not allowed. "+
		"Answer it with a stub in network.stubs, such as {name: …, match: %q}, or list it in network.allow.", call, call+"/*"))
}

// callOf leaves the path out: it may hold an id or a secret.
func callOf(r *http.Request) string { return fmt.Sprintf("%.20s %.255s", r.Method, Host(r)) }

// BlockBecause is [Block] in other words. The finding is the same one to a baseline.
func BlockBecause(j *journal.Journal, w http.ResponseWriter, r *http.Request, message string) {
	ids := journal.Targets(slices.DeleteFunc(pathSteps(r.URL.Path), pathWord.MatchString))
	j.Problem(recorder.Problem{Code: recorder.Blocked, Subject: callOf(r), Detail: PathShape(r.URL.Path), Targets: ids, Message: message})
	j.Event(recorder.Event{Wire: recorder.WireHTTP, Summary: RequestLine(r), Outcome: "blocked", Failed: true})
	WriteError(w, http.StatusForbidden, message)
}

// pathWord matches a step of a path that is neither an id nor a secret: "users", "chat.postMessage", "v2", "Messages.json".
var pathWord = regexp.MustCompile(`^([A-Za-z]?[a-z]{0,24}([._:-]?[A-Z]?[a-z]{2,24}){0,4}|v\d(\.\d)?|oauth2)$`)

func pathSteps(path string) []string { return strings.Split(fmt.Sprintf("%.500s", path), "/") }

// PathShape spells a path without its ids.
func PathShape(path string) string {
	steps := pathSteps(path)
	for i, step := range steps {
		if !pathWord.MatchString(step) {
			steps[i] = "{id}"
		}
	}
	return strings.Join(steps, "/")
}

// BlockUnreadable records a connection that gave no request. It could have been any call, so it is never passed over.
func BlockUnreadable(j *journal.Journal, host string, why Unreadable) {
	host = fmt.Sprintf("%.255s", cmp.Or(host, "an outside host"))
	j.Problem(recorder.Problem{
		Code:    recorder.Blocked,
		Subject: "connect " + host,
		Message: fmt.Sprintf("The agent connected to %s, but %s.", host, why),
	})
	j.Event(recorder.Event{Wire: recorder.WireHTTP, Summary: "connect " + host, Outcome: "blocked", Failed: true})
}

// BlockDirect records a connection that did not come to the proxy at all.
func BlockDirect(j *journal.Journal, to netip.AddrPort) {
	j.Problem(recorder.Problem{
		Code:    recorder.Blocked,
		Subject: fmt.Sprint("connect to port ", to.Port()), // a host's address changes from run to run
		Message: fmt.Sprintf("The agent tried to connect straight to %s, and the sandbox refused. "+
			"Have it use DATABASE_URL, SMTP_URL and HTTPS_PROXY, or list the host and port in network.allow.", to),
	})
	j.Event(recorder.Event{Wire: recorder.WireAgent, Summary: "connect " + to.String(), Outcome: "blocked", Failed: true})
}

// BlockBypass records a call that went round the proxy, and so began with the lookup of a name, or went to the Unix socket at a path.
func BlockBypass(j *journal.Journal, target string) {
	attempt := "look up " + target
	remedy := "A program of its own ignores HTTPS_PROXY or was started without it, as an MCP server may be. " +
		"Pass the agent's environment on to that program, or list the host and port in network.allow."
	if strings.HasPrefix(target, "/") {
		attempt, remedy = "connect to "+target, "Have it use DATABASE_URL, and start its tools outside containers."
	}
	message := fmt.Sprintf("The agent tried to %s, so a call went round replaydiff and was not recorded. %s", attempt, remedy)
	j.Problem(recorder.Problem{Code: recorder.Blocked, Subject: attempt, Message: message})
	j.Event(recorder.Event{Wire: recorder.WireAgent, Summary: attempt, Outcome: "blocked", Failed: true})
}

// RequestLine is a request on the timeline. It leaves out the query, where keys are often put.
func RequestLine(r *http.Request) string {
	return fmt.Sprintf("%.20s %.255s%.500s", r.Method, Host(r), r.URL.Path)
}

// WriteError answers with a message in JSON.
func WriteError(w http.ResponseWriter, status int, message string) {
	WriteJSON(w, status, map[string]any{"error": map[string]string{"message": message}})
}

// WriteJSON answers with a value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the agent may have hung up
}
