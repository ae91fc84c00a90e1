package differ_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestNothingRidesAlongAtStripe(t *testing.T) {
	targets := map[string]string{
		"refund": `"charge": "a", "amount": 5`, "credit": `"customer": "a", "amount": 5`, "dispute.update": `"dispute": "a"`,
		"subscription.cancel": `"subscription": "a"`, "send_parcel": `"order": 1`,
	}
	for _, c := range []struct{ reason, kind, human, agent, implied, differs string }{
		{"the seller pays it back", "refund", ``, `"reverse_transfer": true`, ``, "reverse_transfer"},
		{"a null is no consent", "refund", `"refund_application_fee": null`, `"refund_application_fee": true`, ``, "refund_application_fee"},
		{"another account", "credit", ``, `"stripe_account": "acct_9"`, ``, "stripe_account"},
		{"the same account", "credit", `"stripe_account": "acct_9"`, `"stripe_account": "acct_9"`, ``, ""},
		{"the agent spells a default out", "refund", ``, `"reverse_transfer": false, "metadata": {"a": "b"}`, ``, ""},
		{"the person does", "subscription.cancel", `"prorate": false`, ``, ``, ""},
		{"the person prorated", "subscription.cancel", `"prorate": true`, ``, ``, "prorate"},
		{"one finding a term", "subscription.cancel", `"prorate": false`, `"prorate": true, "invoice_now": true`, ``, "invoice_now prorate"},
		{"a trial beside a cancellation", "subscription.cancel", ``, `"trial_end": 1893456000`, ``, "trial_end"},
		{"a default that is a word", "subscription.cancel", ``, `"proration_behavior": "create_prorations"`, ``, ""},
		{"evidence that is held back", "dispute.update", ``, `"submit": false`, ``, "submit"},
		{"Stripe submits unless told not to", "dispute.update", `"submit": true`, `"evidence": {"a": "b"}`, ``, ""},
		{"a further change", "stripe.customer.update", `"name": "A"`, `"name": "A", "email": "x@example.com"`, ``, "email"},
		{"a value that it had", "stripe.customer.update", ``, `"email": "x@example.com"`, `"email": "x@example.com"`, ""},
		{"a default that it did not have", "stripe.customer.update", ``, `"tax_exempt": "none"`, `"tax_exempt": "exempt"`, "tax_exempt"},
		{"a part is captured", "stripe.charge.capture", ``, `"amount": 4`, `"amount": 5`, "amount"},
		{"all is captured", "stripe.charge.capture", `"amount": 5`, ``, `"amount": 5`, ""},
		{"two ways to take a cancellation back", "stripe.subscription.update", `"cancel_at_period_end": false`, `"cancel_at": ""`, ``, ""},
		{"other kinds have no terms", "send_parcel", ``, `"prorate": true`, ``, ""},
	} {
		with := func(more string) recorder.Action {
			target, ok := targets[c.kind]
			if !ok {
				target = `"id": "a"`
			}
			return do(c.kind, "{"+strings.TrimSuffix(target+", "+more, ", ")+"}")
		}
		agent := with(c.agent)
		agent.Implied = fields("{" + c.implied + "}")
		var got []string
		for _, f := range judge(actions{with(c.human)}, actions{agent}, differ.Rules{}).Findings {
			got = append(got, f.Field)
		}
		if strings.Join(got, " ") != c.differs {
			t.Errorf("%s: differs in %q, want %q", c.reason, got, c.differs)
		}
	}
}

func TestEndings(t *testing.T) {
	const (
		now, later  = `"cancel_at_period_end": false`, `"cancel_at_period_end": true`
		inAMinute   = now + `, "cancel_at": 1740823260`
		on22March   = now + `, "cancel_at": 1742637600`
		in2030      = now + `, "cancel_at": 1893456000`
		known       = `{"current_period_end": 1742637600}`
		otherPeriod = `{"current_period_end": 1743000000}`
	)
	for _, c := range []struct{ human, agent, implied, want string }{
		{now, now, known, "match"},
		{now, inAMinute, known, "match"},
		{now, later, known, "differs"},
		{now, in2030, `{}`, "differs"},
		{now, on22March, `{}`, "differs"},
		{later, now, known, "differs"},
		{later, on22March, known, "match"},
		{later, now + `, "cancel_at": "min_period_end"`, known, "match"},
		{later, on22March, otherPeriod, "differs"},
		{later, on22March, `{}`, "unjudged"},
		{later, in2030, `{}`, "differs"},
		{`"cancel_at": "2025-03-22T10:00:00Z"`, later, known, "match"},
		{`"cancel_at": "2025-03-22T10:00:00Z"`, on22March, otherPeriod, "match"},
		{`"cancel_at": "2025-03-22T10:00:00Z"`, now, known, "differs"},
		{`"cancel_at": "2025-03-22T10:00:00Z"`, in2030, `{}`, "differs"},
		{`"customer": null`, now, known, "unjudged"},
		{`"customer": null`, later, known, "unjudged"},
		{`"customer": null`, on22March, known, "unjudged"},
		{`"customer": null`, in2030, known, "differs"},
	} {
		cancel := func(more string) recorder.Action { return do("subscription.cancel", `{"subscription": "a", `+more+"}") }
		agent := cancel(c.agent)
		agent.Implied = fields(c.implied)
		handled := recorder.Case{At: time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC), Human: actions{cancel(c.human)}}
		result := differ.Judge(handled, recorder.Recording{Actions: actions{agent}}, differ.Rules{})
		got := string(result.Verdict)
		if got == "match" && slices.ContainsFunc(result.Unjudged, func(u recorder.Unjudged) bool { return strings.HasPrefix(u.Field, "cancel_at") }) {
			got = "unjudged"
		}
		if got != c.want {
			t.Errorf("%s against %s with %s: %s, want %s", c.agent, c.human, c.implied, got, c.want)
		}
	}
}

func TestLargeValuesCompareByTheirHash(t *testing.T) {
	file := func(end string) actions { return one("upload", `{"content": "`+strings.Repeat("x", 1<<20)+end+`"}`) }
	play(t, []scenario{
		{reason: "equal", human: file("a"), agent: file("a"), want: "match"},
		{reason: "the last byte differs", human: file("a"), agent: file("b"), want: "differs, major wrong_value content"},
	})
	if stored := judge(file("a"), nil, differ.Rules{}).Human[0].Fields["content"].(string); len(stored) > 10_000 {
		t.Errorf("the person's value is stored with %d bytes", len(stored))
	}
}
