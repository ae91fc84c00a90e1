package mail

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/recorder"
)

// refusedKept is how much is read of a mail that is too large: enough for its subject and text.
const refusedKept = 64 << 10

var (
	errNoCase = &smtp.SMTPError{
		Code: 554, EnhancedCode: smtp.EnhancedCode{5, 3, 2},
		Message: "The case has ended. Send mail before the agent exits",
	}
	errTooLarge = &smtp.SMTPError{
		Code: 552, EnhancedCode: smtp.EnhancedCode{5, 3, 4},
		Message: "The mail is over the limit of 10 MiB",
	}
)

// A session is one connection. It holds the envelope of the mail in progress.
type session struct {
	sink  *Sink
	trial *trial // the one in which the mail was begun
	from  string
	to    []string
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	s.trial, s.from, s.to = s.sink.current(), from, nil
	if s.trial == nil {
		return errNoCase
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if !slices.Contains(s.to, to) { // one named twice gets one copy
		s.to = append(s.to, to)
	}
	return nil
}

// Data records the mail. The reply is sent only after it returns.
func (s *session) Data(r io.Reader) error {
	t, from, to := s.trial, s.from, s.to
	if !s.sink.admit(t) {
		return errNoCase
	}
	defer t.arriving.Done()

	event := recorder.Event{Millis: t.journal.Millis(), Wire: recorder.WireMail, Summary: "mail to " + strings.Join(to, ", ")}
	defer func() { t.journal.Event(event) }()

	raw, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	switch {
	case err != nil: // no server would have delivered it
		event.Outcome, event.Failed = "broken off before its end", true
		return err
	case len(raw) > maxSize:
		action := parse(from, to, raw[:refusedKept]).Action()
		action.Status, action.Refusal = recorder.Refused, errTooLarge.Message
		t.journal.Action(action)
		event.Outcome, event.Failed = fmt.Sprint(errTooLarge.Code, " ", errTooLarge.Message), true
		return errTooLarge
	}
	action := parse(from, to, raw).Action()
	t.journal.Action(action)
	event.Outcome, event.Detail = "250 accepted", recorder.Fields{"subject": action.Fields["subject"]}
	return nil
}

// Reset has nothing to do: Mail starts each envelope afresh.
func (s *session) Reset() {}

func (s *session) Logout() error { return nil }
