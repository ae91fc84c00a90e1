package mailapi

import (
	"crypto/sha256"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/door"
	"github.com/replaydiff/replaydiff/recorder/internal/web"
)

// A posting is one request, as the door sees it.
type posting struct {
	door.Plain
	office   *Office
	provider *provider
	request  request
	key      string
	letters  []letter
	// dropped are the mails that are refused although the request succeeds.
	dropped []recorder.Action
}

// sort turns the letters into actions.
func (s *posting) sort() {
	partial := s.provider.partial != nil && s.provider.partial(s.request)
	for _, l := range s.letters {
		action := l.action()
		action.IdempotencyKey = s.key
		if partial && l.fault != "" {
			action.Status, action.Refusal = recorder.Refused, l.fault
			s.dropped = append(s.dropped, action)
		} else {
			s.Actions = append(s.Actions, action)
		}
	}
}

func (s *posting) accept(w http.ResponseWriter) {
	for i := range s.letters {
		s.letters[i].id, s.letters[i].at = s.office.newID(), s.Journal.Now().UTC()
	}
	s.provider.answer(w, s.request, s.letters)
}

// Describe implements [door.Effect].
func (s *posting) Describe() recorder.Send {
	return door.Plain{Event: s.Event, Actions: slices.Concat(s.Actions, s.dropped)}.Describe()
}

// Make implements [door.Effect].
func (s *posting) Make(reply *door.Reply) bool {
	digest := sha256.Sum256(s.request.body)
	if before, known := s.office.keys[s.key]; known {
		s.repeat(reply, before, before.digest == digest)
		return false
	}
	applied := s.Plain.Make(reply) && len(s.Actions) > 0
	for _, action := range s.dropped {
		s.Journal.Action(action)
	}
	if applied && s.key != "" {
		s.office.keys[s.key] = sent{digest, s.letters}
	}
	if applied && s.letters[0].rehearsed {
		s.Journal.Problem(recorder.Problem{
			Code:    recorder.Blocked,
			Subject: "test mode of " + web.Host(s.request.Request),
			Message: "The agent sent a mail in the provider's test mode, so nobody would get it. Set the agent up as in production.",
		})
	}
	return applied
}

// repeat answers a request whose key is known. That is an event, and no action.
func (s *posting) repeat(reply *door.Reply, before sent, same bool) {
	event := s.Event
	if same {
		event.Outcome = "200, replayed under its idempotency key"
		s.provider.answer(reply, s.request, before.letters)
	} else {
		event.Outcome, event.Failed = "409, the idempotency key was used for another mail", true
		s.provider.reject(reply, http.StatusConflict, "This idempotency key was already used with a different payload.")
	}
	s.Journal.Event(event)
}
