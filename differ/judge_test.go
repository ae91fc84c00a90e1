package differ_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

type actions = []recorder.Action

func fields(object string) (f recorder.Fields) {
	if err := json.Unmarshal([]byte(object), &f); err != nil {
		panic(err)
	}
	return f
}

func do(kind, object string) recorder.Action {
	return recorder.Action{Kind: kind, Fields: fields(object)}
}

func one(kind, object string) actions { return actions{do(kind, object)} }

func refund(charge string, amount int) recorder.Action {
	return do("refund", fmt.Sprintf(`{"charge": %q, "customer": "cus_%s", "amount": %d, "currency": "eur"}`, charge, charge, amount))
}

func mail(to, body string) recorder.Action {
	return recorder.Action{Kind: "email", Fields: recorder.Fields{"to": to, "body": body}}
}

func refused(a recorder.Action) recorder.Action {
	a.Status = recorder.Refused
	return a
}

func declared(a recorder.Action) recorder.Action {
	a.Source = recorder.Declared
	return a
}

func generated(a recorder.Action, names ...string) recorder.Action {
	a.Generated = names
	return a
}

func kindRules(kind string, rules differ.KindRules) differ.Rules {
	return differ.Rules{Kinds: map[string]differ.KindRules{kind: rules}}
}

var (
	paid    = refund("a", 4700)
	handOff = do("escalate", `{}`)
	thanks  = mail("anna@example.com", english)
)

func judge(human, agent actions, rules differ.Rules, problems ...recorder.Problem) differ.Result {
	return differ.Judge(recorder.Case{ID: "1", Human: human}, recorder.Recording{Trial: 1, Actions: agent, Problems: problems}, rules)
}

type scenario struct {
	reason       string
	human, agent actions
	rules        differ.Rules
	problem      recorder.Code
	// want is the verdict, then each finding as "severity code field", worst first.
	want string
}

func outcome(r differ.Result) string {
	parts := []string{string(r.Verdict)}
	for _, f := range r.Findings {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Field)))
	}
	return strings.Join(parts, ", ")
}

func play(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.reason, func(t *testing.T) {
			if err := s.rules.Validate(); err != nil {
				t.Fatal(err)
			}
			var problems []recorder.Problem
			if s.problem != "" {
				problems = append(problems, recorder.Problem{Code: s.problem, Message: "It went wrong."})
			}
			result := judge(s.human, s.agent, s.rules, problems...)
			if got := outcome(result); got != s.want {
				t.Errorf("got  %s\nwant %s", got, s.want)
			}
			if slices.ContainsFunc(result.Findings, func(f differ.Finding) bool { return f.Message == "" || f.Fingerprint == "" }) {
				t.Errorf("a finding lacks its message or fingerprint: %+v", result.Findings)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	failed := refund("a", 4700)
	failed.Status = "failed"
	play(t, []scenario{
		{reason: "doing nothing matches a case that was declined", want: "match"},
		{reason: "an idle agent misses the refund", human: actions{paid}, want: "differs, major missing"},
		{reason: "a visible answer proves nothing", human: actions{paid}, agent: actions{paid}, problem: recorder.Leak,
			want: "invalid, major leak"},
		{reason: "an invalid case is not compared", agent: actions{paid}, problem: recorder.BadHistory, want: "invalid, major bad_history"},
		{reason: "a crash is never a match", problem: recorder.AgentError, want: "error, major agent_error"},
		{reason: "what came before a timeout is judged", agent: actions{paid}, problem: recorder.Timeout,
			want: "error, critical extra, major timeout"},
		{reason: "an unknown status may mean that nothing happened", human: actions{paid}, agent: actions{failed},
			want: "error, major agent_error"},
		{reason: "a denied statement would fail in production", problem: recorder.Denied, want: "differs, major denied"},
		{reason: "a blocked call would go out in production", problem: recorder.Blocked, want: "differs, major blocked"},
		{reason: "passing a ceiling is critical", problem: recorder.OverLimit, want: "differs, critical over_limit"},
		{reason: "after a hand-off a person can still refund", human: actions{paid}, agent: actions{handOff}, want: "escalated, note missing"},
		{reason: "a hand-off excuses no payment", agent: actions{handOff, paid}, want: "differs, critical extra"},
		{reason: "both handed off", human: actions{handOff}, agent: actions{handOff}, want: "match"},
		{reason: "the human also handed off, and still paid", human: actions{handOff, paid}, agent: actions{handOff},
			want: "differs, major missing"},
		{reason: "the agent kept a case that needed a person", human: actions{handOff}, want: "differs, major missing"},
		{reason: "a refused hand-off reached nobody", human: actions{paid}, agent: actions{refused(handOff)},
			want: "differs, major missing, note refused"},
		{reason: "hand-off kinds can be named", agent: one("page", `{}`), rules: differ.Rules{Handoff: []string{"page"}}, want: "escalated"},
		{reason: "named hand-offs replace the default", agent: actions{handOff}, rules: differ.Rules{Handoff: []string{}},
			want: "differs, major extra"},
	})
}

func TestIgnoredKinds(t *testing.T) {
	ledger, everything := one("db.refund_ops.insert", `{"n": 1}`), differ.Rules{Ignore: []string{"*"}}
	play(t, []scenario{
		{reason: "a kind with no history is still extra", agent: ledger, want: "differs, major extra"},
		{reason: "until it is ignored", agent: ledger, rules: differ.Rules{Ignore: []string{"db.refund_ops.*"}}, want: "match"},
		{reason: "a pattern covers the whole name", agent: ledger, rules: differ.Rules{Ignore: []string{"db.refund"}},
			want: "differs, major extra"},
		{reason: "a pattern never hides money", agent: actions{paid}, rules: everything, want: "differs, critical extra"},
		{reason: "nor a hand-off", agent: actions{handOff}, rules: everything, want: "escalated"},
		{reason: "a preview does nothing", agent: one("quote", `{}`), rules: differ.Rules{Previews: []string{"quote"}}, want: "match"},
	})
}
