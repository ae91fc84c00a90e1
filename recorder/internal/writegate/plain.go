package writegate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// A Plain effect needs nothing done but to be recorded, like a mail or a call to a stub.
type Plain struct {
	Journal *journal.Journal
	// Event is its line on the timeline. An empty Outcome becomes the status.
	Event recorder.Event
	// Actions holds at least one. They are refused if Accept answers with an error.
	Actions []recorder.Action
	// Accept and Reject write the service's answers.
	Accept func(w http.ResponseWriter)
	Reject func(w http.ResponseWriter, status int, reason string)
}

// Describe implements [Effect].
func (p Plain) Describe() recorder.Send {
	digest := sha256.New()
	for _, action := range p.Actions {
		_ = json.NewEncoder(digest).Encode([]any{action.Kind, action.Fields}) // fields always encode
	}
	first := p.Actions[0]
	return recorder.Send{
		Wire: p.Event.Wire, Kind: first.Kind, IdempotencyKey: first.IdempotencyKey, Digest: fmt.Sprintf("%x", digest.Sum(nil)[:16]),
	}
}

// Make implements [Effect].
func (p Plain) Make(reply *Reply) bool {
	p.Accept(reply)
	if status := reply.Status(); status >= http.StatusBadRequest {
		p.record(reply, fmt.Sprint(status, " ", http.StatusText(status)))
		return false
	}
	p.record(reply, "")
	return true
}

// Pretend implements [Effect].
func (p Plain) Pretend(reply *Reply) { p.Accept(reply) }

// Refuse implements [Effect].
func (p Plain) Refuse(reply *Reply, reason string) {
	p.Reject(reply, http.StatusForbidden, reason)
	p.record(reply, reason)
}

// Fail implements [Effect].
func (p Plain) Fail(reply *Reply, status int) { p.Reject(reply, status, FailureText(status)) }

func (p Plain) record(reply *Reply, refusal string) {
	event, status := p.Event, recorder.Applied
	if refusal != "" {
		event.Outcome, event.Failed, status = refusal, true, recorder.Refused
	} else if event.Outcome == "" {
		event.Outcome = fmt.Sprint(reply.Status())
	}
	p.Journal.Event(event)
	for _, action := range p.Actions {
		action.Status, action.Source, action.Refusal = status, recorder.Observed, refusal
		p.Journal.Action(action)
	}
}
