package mail

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

const (
	sendGridCall = "POST api.sendgrid.com/v3/mail/send"
	mailgunCall  = "POST api.eu.mailgun.net/v3/example.com/messages"
	soundMail    = `{"from": "Shop <a@example.com>", "to": "b@example.com", "subject": "Hi", "text": "Done", "TextBody": "Done"}`
	senderless   = `{"to": "c@example.com", "subject": "Hi", "text": "Done", "TextBody": "Done"}`
)

// mails words each action as "status recipient: subject".
func mails(recording recorder.Recording) (all []string) {
	for _, a := range recording.Actions {
		all = append(all, fmt.Sprintf("%s %v: %v", a.Status, strings.Trim(fmt.Sprint(a.Fields["to"]), "[]"), a.Fields["subject"]))
	}
	return all
}

func TestAPIsAnswerAndRecordAsTheirProvidersWould(t *testing.T) {
	for _, test := range []struct {
		reason, call, body string
		header             []string
		status             int
		reply              string
		want               []string
		problems           int
	}{
		{
			reason: "SendGrid sends one mail for each personalization, with its own substitutions", call: sendGridCall,
			body: `{"from": {"email": "a@example.com"}, "subject": "Hi -n-", "content": [{"type": "text/plain", "value": "x"}], "personalizations": [
				{"to": [{"email": "b@example.com"}], "substitutions": {"-n-": "Bo"}}, {"to": [{"email": "c@example.com"}], "subject": "Own"}]}`,
			status: 202, want: []string{"applied b@example.com: Hi Bo", "applied c@example.com: Own"},
		},
		{
			reason: "SendGrid refuses all for one bad recipient", call: sendGridCall,
			body:   `{"template_id": "d-1", "subject": "Hi", "personalizations": [{"to": [{"email": "b@example.com"}]}, {"to": [{"email": "c"}]}]}`,
			status: 400, reply: `"errors"`, want: []string{"refused b@example.com: Hi", "refused c: Hi"},
		},
		{
			reason: "a mail in sandbox mode reaches nobody, so the case cannot match", call: sendGridCall,
			body: `{"from": {"email": "a@example.com"}, "template_id": "d-1", "subject": "Hi",
				"personalizations": [{"to": [{"email": "b@example.com"}]}], "mail_settings": {"sandbox_mode": {"enable": true}}}`,
			status: 202, want: []string{"applied b@example.com: Hi"}, problems: 1,
		},
		{
			reason: "Postmark ignores the case of a field's name", call: "POST api.postmarkapp.com/email", body: soundMail,
			status: 200, reply: `"ErrorCode":0`, want: []string{"applied b@example.com: Hi"},
		},
		{
			reason: "Postmark refuses a mail with no sender", call: "POST api.postmarkapp.com/email", body: senderless,
			status: 422, reply: `"ErrorCode":300`, want: []string{"refused c@example.com: Hi"},
		},
		{
			reason: "Postmark sends the sound part of a batch", call: "POST api.postmarkapp.com/email/batch", body: "[" + soundMail + "," + senderless + "]",
			status: 200, reply: `"ErrorCode":300`, want: []string{"applied b@example.com: Hi", "refused c@example.com: Hi"},
		},
		{
			reason: "Resend sends none of a batch with a bad mail", call: "POST api.resend.com/emails/batch", body: "[" + soundMail + "," + senderless + "]",
			status: 422, reply: "validation_error", want: []string{"refused b@example.com: Hi", "refused c@example.com: Hi"},
		},
		{
			reason: "Resend sends the sound part when it is asked to", call: "POST api.resend.com/emails/batch",
			body: "[" + soundMail + "," + senderless + "]", header: []string{"X-Batch-Validation", "permissive"},
			status: 200, reply: `"index":1`, want: []string{"applied b@example.com: Hi", "refused c@example.com: Hi"},
		},
		{
			reason: "Mailgun's recipient variables make a mail for each", call: mailgunCall,
			body: `from=a@example.com&to=b@example.com,c@example.com&text=x&subject=Hi+%25recipient.n%25` +
				`&recipient-variables={"b@example.com":{"n":"Bo"},"c@example.com":{"n":"Cy"}}`,
			status: 200, reply: "@example.com", want: []string{"applied b@example.com: Hi Bo", "applied c@example.com: Hi Cy"},
		},
		{
			reason: "Mailgun refuses a mail with no words", call: mailgunCall, body: "from=a@example.com&to=b@example.com&subject=Hi",
			status: 400, want: []string{"refused b@example.com: Hi"},
		},
		{reason: "a call that sends nothing is left for a stub", call: "GET api.resend.com/emails", status: http.StatusMisdirectedRequest},
	} {
		t.Run(test.reason, func(t *testing.T) {
			got := servicetest.Record(t, servicetest.Example{Service: Service{}, Act: func(a *servicetest.Agent) {
				if reply := a.Call(test.call, test.body, test.header...); reply.Code != test.status || !strings.Contains(reply.Body.String(), test.reply) {
					t.Errorf("the reply is %d %s, want %d with %s", reply.Code, reply.Body, test.status, test.reply)
				}
			}})
			if !slices.Equal(mails(got), test.want) || len(got.Problems) != test.problems {
				t.Errorf("got %q and %v, want %q and %d problems", mails(got), got.Problems, test.want, test.problems)
			}
		})
	}
}

func TestEachProviderKeepsItsOwnRules(t *testing.T) {
	const postmarkCall, resendCall = "POST api.postmarkapp.com/email", "POST api.resend.com/emails"
	list := func(n int, form string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = strings.ReplaceAll(form, "#", fmt.Sprint(i))
		}
		return strings.Join(items, ",")
	}
	grid := func(personalizations, rest string) string {
		return `{"from": {"email": "a@example.com"}, "personalizations": [` + personalizations + `], ` + rest + `}`
	}
	with := func(field string) string { return strings.Replace(soundMail, "}", ", "+field+"}", 1) }
	const bo, template = `[{"email": "b@example.com"}]`, `"template_id": "d-1"`
	const plain, html = `{"type": "text/plain", "value": "x"}`, `{"type": "text/html", "value": "x"}`
	for _, test := range []struct {
		reason, call, body string
		status             int
		reply              string
	}{
		{"one address in to and cc", sendGridCall, grid(`{"to": `+bo+`, "cc": [{"email": "B@example.com"}]}`, template), 400, `"personalizations.0"`},
		{"one address in two mails", sendGridCall, grid(list(2, `{"to": `+bo+`}`), template), 202, ""},
		{"only a copy", sendGridCall, grid(`{"cc": `+bo+`}`, template), 400, `"personalizations.0.to"`},
		{"no subject", sendGridCall, grid(`{"to": `+bo+`}`, `"content": [`+plain+`]`), 400, `"field":"subject"`},
		{"HTML first", sendGridCall, grid(`{"subject": "Hi", "to": `+bo+`}`, `"content": [`+html+`,`+plain+`]`), 400, `"field":"content"`},
		{"too many in all", sendGridCall, grid(list(2, `{"to": [`+list(501, `{"email": "#@example.com"}`)+`]}`), template), 400, `"personalizations"`},
		{"no subject", resendCall, strings.Replace(soundMail, `"subject": "Hi",`, "", 1), 422, "missing_required_field"},
		{"a template has a subject", resendCall, `{"to": "b@example.com", "template": {"id": "t"}}`, 200, `"id"`},
		{"50 recipients", resendCall, with(`"cc": [` + list(49, `"#@example.com"`) + `]`), 200, `"id"`},
		{"51 recipients", resendCall, with(`"cc": [` + list(50, `"#@example.com"`) + `]`), 422, "validation_error"},
		{"a space in a tag", resendCall, with(`"tags": [{"name": "why", "value": "too late"}]`), 422, "validation_error"},
		{"101 mails", resendCall + "/batch", "[" + list(101, soundMail) + "]", 422, "validation_error"},
		{"50 recipients", postmarkCall, with(`"Bcc": "` + list(49, "#@example.com") + `"`), 200, `"ErrorCode":0`},
		{"51 recipients", postmarkCall, with(`"Bcc": "` + list(50, "#@example.com") + `"`), 422, `"ErrorCode":300`},
		{"501 mails", postmarkCall + "/batch", "[" + list(501, soundMail) + "]", 422, `"ErrorCode":410`},
		{"only a copy", mailgunCall, "from=a@example.com&cc=b@example.com&text=x", 400, `"message"`},
	} {
		got := servicetest.Record(t, servicetest.Example{Service: Service{}, Act: func(a *servicetest.Agent) {
			if reply := a.Call(test.call, test.body); reply.Code != test.status || !strings.Contains(reply.Body.String(), test.reply) {
				t.Errorf("%s, %s: the reply is %d %.200s", test.call, test.reason, reply.Code, reply.Body)
			}
		}})
		wrong := func(a recorder.Action) bool { return (a.Status == recorder.Refused) != (test.status >= 400) }
		if len(got.Actions) == 0 || slices.ContainsFunc(got.Actions, wrong) {
			t.Errorf("%s, %s: recorded %.200q", test.call, test.reason, mails(got))
		}
	}
}

func TestABodyThatCannotBeReadIsARefusedMail(t *testing.T) {
	for _, call := range []string{sendGridCall, mailgunCall, "POST api.postmarkapp.com/email", "POST api.resend.com/emails/batch"} {
		got := servicetest.Record(t, servicetest.Example{Service: Service{}, Act: func(a *servicetest.Agent) { a.Call(call, "%{") }})
		if len(got.Actions) != 1 || got.Actions[0].Status != recorder.Refused {
			t.Errorf("%s: got %+v", call, got.Actions)
		}
	}
}

func TestOnlyResendHonoursAnIdempotencyKey(t *testing.T) {
	for call, want := range map[string]struct{ mails, clash int }{
		"POST api.resend.com/emails":     {1, http.StatusConflict},
		"POST api.postmarkapp.com/email": {3, http.StatusOK},
	} {
		got := servicetest.Record(t, servicetest.Example{Service: Service{}, Act: func(a *servicetest.Agent) {
			first, again := a.Call(call, soundMail, "Idempotency-Key", "k"), a.Call(call, soundMail, "Idempotency-Key", "k")
			other := a.Call(call, strings.Replace(soundMail, "Hi", "Bye", 1), "Idempotency-Key", "k")
			if same := first.Body.String() == again.Body.String(); same != (want.mails == 1) || other.Code != want.clash {
				t.Errorf("%s: the replies are %s, %s and %d", call, first.Body, again.Body, other.Code)
			}
		}})
		if len(got.Actions) != want.mails || len(got.Sends) != 3 {
			t.Errorf("%s: got %q in %d sends", call, mails(got), len(got.Sends))
		}
	}
}
