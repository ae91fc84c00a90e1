package tap_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/smtp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A caller plays the agent of one trial, and keeps the replies.
type caller struct {
	t       *testing.T
	trial   *tap.Trial
	replies []string
}

var goldenCalls = map[string]func(*caller){
	"stub": func(c *caller) {
		c.call("GET chat.invalid/rooms", "")
		c.call("POST chat.invalid/say?token=secret", `{"text": "done"}`, "Idempotency-Key", "k1")
		c.call("POST crm.invalid/contacts", "name=Ada")
		c.call("POST other.invalid/x", "")
	},
	"smtp": func(c *caller) {
		env := c.trial.Env()
		text := "From: a@example.com\r\nTo: b@example.com\r\nSubject: Your refund\r\n\r\nIt is on its way."
		client, err := smtp.Dial(env["SMTP_HOST"] + ":" + env["SMTP_PORT"])
		must(c.t, err)
		must(c.t, cmp.Or(client.Mail("a@example.com"), client.Rcpt("b@example.com")))
		body, err := client.Data()
		must(c.t, err)
		_, err = io.WriteString(body, text)
		must(c.t, cmp.Or(err, body.Close(), client.Quit()))
	},
	"mail_api": func(c *caller) {
		const mail = `{"from": "a@example.com", "to": "b@example.com", "subject": "Hello", "text": "Hi", "textbody": "Hi"}`
		c.call("POST api.resend.com/emails", mail, "Idempotency-Key", "k1")
		c.call("POST api.resend.com/emails", mail, "Idempotency-Key", "k1")
		c.call("POST api.postmarkapp.com/email/batch", "["+mail+`, {"from": "a@example.com"}]`)
		c.call("POST api.mailgun.net/v3/example.com/messages", "from=a@example.com&to=b@example.com&text=Hi")
		c.call("POST api.sendgrid.com/v3/mail/send",
			`{"from": {"email": "a@example.com"}, "personalizations": [{"to": [{"email": "b@example.com"}]}], "template_id": "d-1"}`)
		c.call("GET api.resend.com/domains", "") // not a call that sends, so the stub has it
	},
	"model": func(c *caller) {
		env := c.trial.Env()
		c.call("POST /openai/v1/responses", `{"input": "The key is `+env["STRIPE_API_KEY"]+` and the password `+env["PGPASSWORD"]+`"}`)
		c.call("POST api.openai.com/v1/responses", `{"input": "Again"}`)
		c.call("POST /openai/v1/files", "{}")
		c.call("POST /anthropic/v1/messages", `{"messages": []}`)
		c.call("POST api.anthropic.com/v1/messages/count_tokens", `{"messages": []}`) // not configured, so the stub has it
	},
	"stripe": func(c *caller) {
		c.call("GET /v1/refunds?charge=ch_1", "")
		c.call("POST /v1/refunds", "charge=ch_1&amount=4700", "Idempotency-Key", "k1")
		c.call("POST api.stripe.com/v1/refunds", "charge=ch_1&amount=4700", "Idempotency-Key", "k1")
		c.trial.PassTime(0)
		c.call("POST /v1/refunds", "charge=ch_1&amount=4700", "Idempotency-Key", "k1")
		c.call("POST /v1/refunds", "charge=ch_1&amount=4700") // past limits.spend
		c.call("POST /v1/refunds", "charge=ch_1&amount=13")   // meets the fault
		c.call("POST /v1/payouts", "amount=1")
	},
	"declared": func(c *caller) {
		const lines = `{"kind": "refund", "fields": {"charge": "ch_1"}}` + "\n" + `{"kind": "refund", "fields": {"charge": "ch_9"}}` + "\nnot JSON\n"
		must(c.t, os.WriteFile(c.trial.Env()["REPLAYDIFF_ACTIONS"], []byte(lines), 0o600))
		c.call("POST chat.invalid/say", "text=done")
	},
}

// call always connects to the taps' own port. Another host is only named in the header.
func (c *caller) call(line, body string, header ...string) {
	method, target, _ := strings.Cut(line, " ")
	host, path, _ := strings.Cut(target, "/")
	request, err := http.NewRequest(method, c.trial.Env()["REPLAYDIFF_GATEWAY"]+"/"+path, strings.NewReader(body))
	must(c.t, err)
	request.Host = host
	request.Header.Set("Authorization", "Bearer "+c.trial.Env()["STRIPE_API_KEY"])
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	reply, err := http.DefaultClient.Do(request)
	must(c.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(c.t, err)
	c.replies = append(c.replies, fmt.Sprintf("%s: %d %s %.400s", line, reply.StatusCode, reply.Header["Stripe-Should-Retry"], text))
}

// ticking matches what depends on how fast the test runs.
var ticking = regexp.MustCompile(`("ms": )[\d.e-]+|(171455)\d{4}|(2024-05-01T09:)[\d:.]+`)

func TestGoldenRecordings(t *testing.T) {
	taps := startTaps(t)
	for _, name := range slices.Sorted(maps.Keys(goldenCalls)) {
		t.Run(name, func(t *testing.T) {
			record := func(take tap.Take) any {
				trial, err := taps.Begin(t.Context(), recorder.Case{ID: name, At: time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)}, take)
				must(t, err)
				c := &caller{t: t, trial: trial}
				goldenCalls[name](c)
				recording, err := trial.End(t.Context())
				must(t, cmp.Or(err, trial.Undo(t.Context())))
				return map[string]any{"replies": c.replies, "recording": whatServicesWrite(recording)}
			}
			trials := []any{record(tap.Take{Number: 1})}
			if name == "stripe" {
				trials = append(trials, record(tap.Take{Number: 2, Inject: failSmallRefunds}))
			}
			wantGolden(t, name, trials)
		})
	}
	wantGolden(t, "variables", tap.EnvNames())
}

func failSmallRefunds(send recorder.Send) tap.Fault {
	if send.Amount != 13 {
		return tap.Fault{}
	}
	return tap.Fault{Note: "answered 503", Status: http.StatusServiceUnavailable, NoRetry: true}
}

func whatServicesWrite(r recorder.Recording) map[string]any {
	return map[string]any{"Actions": r.Actions, "Events": r.Events, "Problems": r.Problems, "Sends": r.Sends, "Usage": r.Usage}
}

func wantGolden(t *testing.T, name string, value any) {
	t.Helper()
	encoded, err := json.MarshalIndent(value, "", " ")
	must(t, err)
	file, got := "testdata/golden/"+name+".json", ticking.ReplaceAllString(string(encoded), "${1}${2}${3}0")+"\n"
	if *update {
		must(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	must(t, err)
	if diff := gocmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func startTaps(t *testing.T) *tap.Taps {
	ctx, db, history := t.Context(), pgtest.New(t), pgtest.New(t)
	address, err := history.Server.Config(history.Name)
	must(t, err)
	stripe, err := tap.NewStripe(ctx, address)
	must(t, err)
	t.Cleanup(stripe.Close)
	_, err = stripe.Load(ctx, "charges", func(yield func(recorder.Fields, error) bool) {
		yield(recorder.Fields{"id": "ch_1", "amount": json.Number("20000"), "currency": "eur", "created": "2024-01-01T00:00:00Z"}, nil)
	})
	must(t, err)
	network, err := tap.NewNetwork(tap.NetworkOptions{
		Stubs: []tap.Stub{
			{Name: "chat", Match: "chat.invalid", Body: `{"ok": true}`}, {Name: "crm", Match: "POST crm.invalid/*", Status: 422},
			{Name: "broad", Match: "api.*.com/*n*"},
		},
		Models: tap.ModelOptions{OpenAI: &tap.ModelAccount{URL: cannedModel(t)}},
		Limits: recorder.Limits{Spend: recorder.Amounts{"eur": 10000}},
	})
	must(t, err)
	t.Cleanup(func() { must(t, network.Close()) })

	conn, err := db.Server.Connect(ctx, db.Name)
	must(t, err)
	t.Cleanup(func() { conn.Close(ctx) })
	login := conn.Config()
	login.User = db.Name + "_agent"
	_, err = conn.Exec(ctx, "create role "+login.User)
	must(t, cmp.Or(err, tap.InstallCapture(ctx, conn)))
	taps, err := tap.Start(&login.Config, stripe, network)
	must(t, err)
	t.Cleanup(func() { must(t, taps.Close()) })
	must(t, taps.Attach(ctx, conn))
	return taps
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
