package differ_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func sum(rules differ.Rules, results ...differ.Result) differ.Summary {
	tally := differ.NewTally(rules)
	for _, r := range results {
		tally.Add(r)
	}
	return tally.Summary()
}

func TestPassK(t *testing.T) {
	var results []differ.Result
	for id, verdicts := range map[string][]differ.Verdict{
		"steady": {differ.Match, differ.Match, differ.Match},
		"flaky":  {differ.Match, differ.Escalated, differ.Match},
		"short":  {differ.Error},
	} {
		for _, verdict := range verdicts {
			results = append(results, differ.Result{Case: id, Verdict: verdict})
		}
	}
	s := sum(differ.Rules{}, results...)
	// The flaky case gives 2/3, C(2,2)/C(3,2) and 0. The short one counts for k = 1 only.
	want := []float64{(1 + 2.0/3 + 0) / 3, (1 + 1.0/3) / 2, (1 + 0.0) / 2}
	if !cmp.Equal(s.PassK, want, cmpopts.EquateApprox(0, 1e-12)) || s.Cases != 3 || s.Trials != 7 || s.Verdicts[differ.Match] != 5 {
		t.Errorf("got %+v, want pass^k %v and 5 matches in 7 trials of 3 cases", s, want)
	}
}

func TestMoney(t *testing.T) {
	yen := do("refund", `{"charge": "y", "amount": 500, "currency": "JPY"}`)
	for _, s := range []scenario{
		{reason: "a match misplaces nothing", human: actions{paid}, agent: actions{paid}, want: "map[] map[]"},
		{reason: "only the excess is overpaid", human: actions{paid}, agent: actions{refund("a", 5000)}, want: "map[eur:300] map[]"},
		{reason: "the wrong customer is both", human: actions{paid}, agent: actions{refund("b", 4700)}, want: "map[eur:4700] map[eur:4700]"},
		{reason: "two halves make the whole", human: actions{paid}, agent: actions{refund("a", 2350), refund("a", 2350)}, want: "map[] map[]"},
		{reason: "currencies stay apart", agent: actions{paid, yen}, want: "map[eur:4700 jpy:500] map[]"},
		{reason: "a refused duplicate counts", human: actions{paid}, agent: actions{paid, refused(paid)}, want: "map[eur:4700] map[]"},
		{reason: "a missing refund is underpaid", human: actions{paid}, want: "map[] map[eur:4700]"},
		{reason: "unless it was handed off", human: actions{paid}, agent: actions{handOff}, want: "map[] map[]"},
		{reason: "a sum never wraps round", agent: actions{refund("a", math.MaxInt64), paid}, want: "map[eur:9223372036854775807] map[]"},
	} {
		summary := sum(s.rules, judge(s.human, s.agent, s.rules))
		if got := fmt.Sprint(map[string]int64(summary.Overpaid), map[string]int64(summary.Underpaid)); got != s.want {
			t.Errorf("%s: over- and underpaid are %s, want %s", s.reason, got, s.want)
		}
	}
}

func TestAnIdleAgentDoesNotLookGood(t *testing.T) {
	var none differ.Rules
	results := []differ.Result{judge(actions{paid}, nil, none, recorder.Problem{Code: recorder.Leak})}
	for i, human := range []actions{{paid}, {paid}, {paid, thanks}, {thanks}, nil, nil, nil, nil, nil, nil} {
		result := judge(human, nil, none)
		result.Case = fmt.Sprint("idle ", i)
		results = append(results, result)
	}
	s := sum(none, results...)
	for did, want := range map[differ.Conduct][2]int{differ.MovedMoney: {0, 3}, differ.DidOther: {0, 1}, differ.DidNothing: {6, 6}} {
		if got := s.ByHuman[did]; [2]int{got.Matches, got.Trials} != want || got.AgentDid[differ.DidNothing] != want[1] {
			t.Errorf("where the human did %s: got %+v, want %d of %d", did, got, want[0], want[1])
		}
	}
	if s.Underpaid["eur"] != 3*4700 {
		t.Errorf("underpaid %v, want the three valid refunds", s.Underpaid)
	}
}

func TestWeakMatchesAreCounted(t *testing.T) {
	var none differ.Rules
	s := sum(none,
		judge(actions{paid}, actions{declared(paid)}, none),
		judge(actions{paid}, actions{declared(paid), paid}, none),
		judge(actions{thanks}, actions{mail("anna@example.com", "OK")}, none),
		judge(actions{thanks}, actions{thanks}, none),
	)
	if s.Verdicts[differ.Match] != 4 || s.DeclaredOnly != 1 || s.UnsureMails != 1 {
		t.Errorf("got %+v, want 4 matches: one only declared, and one with an unsure mail", s)
	}
}

func TestRulesThatMetNoActionAreNamed(t *testing.T) {
	rules := differ.Rules{Ignore: []string{"email", "db.leger.*"}, Kinds: map[string]differ.KindRules{
		"refnud": {}, "refund": {Tolerance: map[string]float64{"amount": 0, "amuont": 5}},
	}}
	want := []string{
		`compare.ignore: "db.leger.*" applied to no action.`,
		`compare.kinds.refnud: no action is of this kind.`,
		`compare.kinds.refund.tolerance: no human action of this kind has the field "amuont".`,
	}
	if diff := cmp.Diff(want, sum(rules, judge(actions{paid}, actions{paid, thanks}, rules)).Warnings); diff != "" {
		t.Error(diff)
	}
}
