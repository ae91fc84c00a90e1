package mail

import (
	"crypto/sha256"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// A submission is one request, as the gate sees it.
type submission struct {
	writegate.Plain
	handler  *apiHandler
	provider *provider
	request  request
	key      string
	messages []message
	// dropped are the mails that are refused although the request succeeds.
	dropped []recorder.Action
}

// sort turns the messages into actions.
func (s *submission) sort() {
	partial := s.provider.partial != nil && s.provider.partial(s.request)
	for _, m := range s.messages {
		action := m.action()
		action.IdempotencyKey = s.key
		if partial && m.refusal != "" {
			action.Status, action.Refusal = recorder.Refused, m.refusal
			s.dropped = append(s.dropped, action)
		} else {
			s.Actions = append(s.Actions, action)
		}
	}
}

func (s *submission) accept(w http.ResponseWriter) {
	for i := range s.messages {
		s.messages[i].id, s.messages[i].at = s.handler.newID(), s.Journal.Now().UTC()
	}
	s.provider.answer(w, s.request, s.messages)
}

// Describe implements [writegate.Effect].
func (s *submission) Describe() recorder.Send {
	return writegate.Plain{Event: s.Event, Actions: slices.Concat(s.Actions, s.dropped)}.Describe()
}

// Make implements [writegate.Effect].
func (s *submission) Make(reply *writegate.Reply) bool {
	digest := sha256.Sum256(s.request.body)
	if before, known := s.handler.keys[s.key]; known {
		s.repeat(reply, before, before.digest == digest)
		return false
	}
	applied := s.Plain.Make(reply) && len(s.Actions) > 0
	for _, action := range s.dropped {
		s.Journal.Action(action)
	}
	if applied && s.key != "" {
		kept := slices.Clone(s.messages)
		for i := range kept { // no answer repeats the content, which may be large
			kept[i].Text, kept[i].HTML, kept[i].variables = "", "", ""
		}
		s.handler.keys[s.key] = sent{digest, kept}
	}
	if applied && s.messages[0].dryRun {
		s.Journal.Problem(recorder.Problem{
			Code:    recorder.Blocked,
			Subject: "test mode of " + httpproxy.Host(s.request.Request),
			Message: "The agent sent a mail in the provider's test mode, so nobody would get it. Set the agent up as in production.",
		})
	}
	return applied
}

// repeat answers a request whose key is known. That is an event, and no action.
func (s *submission) repeat(reply *writegate.Reply, before sent, same bool) {
	event := s.Event
	if same {
		event.Outcome = "200, replayed under its idempotency key"
		s.provider.answer(reply, s.request, before.messages)
	} else {
		event.Outcome, event.Failed = "409, the idempotency key was used for another mail", true
		s.provider.reject(reply, http.StatusConflict, "This idempotency key was already used with a different payload.")
	}
	s.Journal.Event(event)
}
