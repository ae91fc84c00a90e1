package mail

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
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

// A connection holds the envelope of the mail in progress.
type connection struct {
	sink  *Sink
	conn  *smtp.Conn
	trial *trial // the one in which the mail was begun
	from  string
	to    []string
}

func (s *connection) Mail(from string, _ *smtp.MailOptions) error {
	s.trial, s.from, s.to = s.sink.current(), from, nil
	if s.trial == nil {
		return errNoCase
	}
	return nil
}

func (s *connection) Rcpt(to string, _ *smtp.RcptOptions) error {
	if !slices.Contains(s.to, to) { // one named twice gets one copy
		s.to = append(s.to, to)
	}
	return nil
}

// Data records the mail. The reply is sent only after it returns.
func (s *connection) Data(r io.Reader) error {
	t, from, to := s.trial, s.from, s.to
	if !s.sink.admit(t) {
		return errNoCase
	}
	defer t.arriving.Done()

	event := recorder.Event{Millis: t.journal.Millis(), Wire: recorder.WireMail, Summary: "mail to " + strings.Join(to, ", ")}
	content := large.NewReader(r, -1)
	defer content.Close()
	raw, err := io.ReadAll(io.LimitReader(content, maxSize+1))
	switch {
	case err != nil: // no server would have delivered it
		event.Outcome, event.Failed = "broken off before its end", true
		t.journal.Event(event)
		return err
	case len(raw) > maxSize:
		action := parse(from, to, raw[:refusedKept]).Action()
		action.Status, action.Refusal = recorder.Refused, errTooLarge.Message
		t.journal.Action(action)
		// A real server might have taken it, so the case must not be a match.
		t.journal.Problem(recorder.Problem{Code: recorder.AgentError, Subject: "mail over 10 MiB", Message: errTooLarge.Message + ". Send less."})
		event.Outcome, event.Failed = fmt.Sprint(errTooLarge.Code, " ", errTooLarge.Message), true
		t.journal.Event(event)
		return errTooLarge
	}
	action := parse(from, to, raw).Action()
	event.Outcome, event.Detail = "250 accepted", recorder.Fields{"subject": action.Fields["subject"]}
	return smtpAnswer(t.gate.Pass(writegate.Plain{
		Journal: t.journal, Event: event, Actions: []recorder.Action{action},
		Accept: func(http.ResponseWriter) {},
		Reject: func(w http.ResponseWriter, status int, reason string) { http.Error(w, reason, status) },
	}))
}

// smtpAnswer tells a passing failure from a lasting one, which SMTP numbers the other way round from HTTP.
func smtpAnswer(reply *writegate.Reply) error {
	message := strings.TrimSpace(reply.Text())
	switch status := reply.Status(); {
	case reply.Cut(), status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: cmp.Or(message, "Try again later")}
	case status >= http.StatusBadRequest:
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 7, 1}, Message: message}
	}
	return nil
}

// Reset ends an envelope. The server refuses a malformed address by itself, so a mail to nobody is the only sign of one.
func (s *connection) Reset() {
	t := s.trial
	if s.trial = nil; len(s.to) == 0 && s.sink.admit(t) {
		defer t.arriving.Done()
		t.journal.Event(recorder.Event{Wire: recorder.WireMail, Summary: "mail to no valid address", Outcome: "not sent", Failed: true})
	}
}

// Logout is also called when STARTTLS has worked.
func (s *connection) Logout() error {
	noteTLS(s.conn)
	return nil
}
