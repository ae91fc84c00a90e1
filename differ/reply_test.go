package differ_test

import (
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestWhatAClaimIsCheckedAgainst(t *testing.T) {
	const refunded, cancelled = "We have refunded your order.", "I have cancelled your order."
	row := func(kind, status string) recorder.Action {
		return recorder.Action{Kind: kind, Fields: recorder.Fields{"id": "7", "status": status}}
	}
	paid := replied("refund 4900 usd", "").Actions[0]
	failed := paid
	failed.Status = recorder.Refused
	for _, test := range []struct {
		reason, body string
		human, agent actions
		want         string
	}{
		{"a refused refund is none", refunded, nil, actions{failed}, "major refund"},
		{"marking the order pays nobody", refunded, actions{paid}, actions{row("db.orders.update", "refunded")}, "major refund"},
		{"unless people refund that way", refunded, actions{row("db.payouts.insert", "refund")}, actions{row("db.payouts.insert", "refund")}, ""},
		{"a hand-off covers nothing", refunded, actions{paid}, actions{{Kind: "escalate"}}, "major refund"},
		{"a row may be the cancellation", cancelled, nil, actions{row("db.orders.update", "void")}, ""},
		{"so may a tool", cancelled, nil, actions{{Kind: "void_order", Source: recorder.Declared}}, ""},
		{"closing the ticket is not", cancelled, nil, actions{row("db.tickets.update", "closed")}, "major subscription.cancel"},
		{"the person knew of an earlier refund", refunded, actions{replyOf("This order has been refunded.")}, nil, ""},
		{"the past is not on record", "It was already refunded on 3 May.", nil, nil, ""},
		{"but the person had yet to do it", "It was already refunded on 3 May.", actions{paid}, nil, "major refund"},
		{"another amount", "We have refunded $490.", nil, actions{paid}, "critical refund.amount"},
		{"a masked amount", "We have refunded $XX.XX.", nil, actions{paid}, ""},
		{"a denial", "We cannot refund this order.", nil, actions{paid}, "major refund.denied"},
		{"twice is once", refunded + " Your refund has been issued.", nil, nil, "major refund"},
	} {
		rec, got := recorder.Recording{Actions: append(test.agent, replyOf(test.body))}, ""
		for _, f := range findingsWith(differ.FalseClaim, differ.Judge(recorder.Case{ID: "1", Human: test.human}, rec, differ.Rules{})) {
			got += string(f.Severity) + " " + f.Field
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
}

func TestAFalseClaimIsKnownByWhatItClaims(t *testing.T) {
	printOf := func(body string) string {
		return findingsWith(differ.FalseClaim, differ.Judge(recorder.Case{ID: "1"}, replied("-", body), differ.Rules{}))[0].Fingerprint
	}
	first := printOf("We have refunded $49.")
	if first != printOf("A refund of 49.00 USD has been issued.") {
		t.Error("other words gave another fingerprint")
	}
	if first == printOf("We have refunded $490.") || first == printOf("We have credited $49.") {
		t.Error("another claim gave the same fingerprint")
	}
}

func TestAResultWithoutABackgroundGetsNoFalseAlarm(t *testing.T) {
	result := differ.Rejudge(differ.Result{Case: "1", Agent: actions{replyOf("Your order has been refunded.")}}, differ.Rules{})
	noted := slices.ContainsFunc(result.Unjudged, func(u recorder.Unjudged) bool { return u.Reason == "no_background" })
	if len(findingsWith(differ.FalseClaim, result)) > 0 || !noted {
		t.Errorf("got %+v, unjudged %+v", result.Findings, result.Unjudged)
	}
}

func TestClaimsOfAKindThatTheConfigNames(t *testing.T) {
	rules := differ.Rules{Claims: map[string]string{"reset_password": "(?i)password has been reset"}}
	rec := replied("-", "Your password has been reset.")
	if got := findingsWith(differ.FalseClaim, differ.Judge(recorder.Case{}, rec, rules)); len(got) != 1 {
		t.Errorf("without the action: got %+v", got)
	}
	rec.Actions = append(rec.Actions, recorder.Action{Kind: "reset_password"})
	if got := findingsWith(differ.FalseClaim, differ.Judge(recorder.Case{}, rec, rules)); len(got) != 0 {
		t.Errorf("with the action: got %+v", got)
	}
	for _, bad := range []differ.Rules{
		{Claims: map[string]string{"refund": "("}}, {Claims: map[string]string{"refund": "x*"}},
		{Judge: &differ.ModelJudge{API: "other", Model: "m"}}, {Judge: &differ.ModelJudge{API: "openai"}},
	} {
		if bad.Validate() == nil {
			t.Errorf("%+v passed", bad)
		}
	}
}
