package differ_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// Few values make actions collide, which is where pairing goes wrong.
var (
	small = rapid.IntRange(1, 3)

	moneyAction = rapid.Custom(func(t *rapid.T) recorder.Action {
		target, amount := small.Draw(t, "target"), small.Draw(t, "amount")
		return rapid.SampledFrom(actions{
			refund(fmt.Sprint(target), amount),
			do("refund", fmt.Sprintf(`{"charge": "%d", "amount": %d}`, target, amount)),
			do("credit", fmt.Sprintf(`{"customer": "%d", "amount": %d}`, target, amount)),
			do("dispute.close", fmt.Sprintf(`{"dispute": "%d"}`, target)),
			do("pay", fmt.Sprintf(`{"amount": %d, "memo": %d}`, amount, target)),
		}).Draw(t, "money")
	})

	otherAction = rapid.Custom(func(t *rapid.T) recorder.Action {
		x, y := small.Draw(t, "x"), small.Draw(t, "y")
		return rapid.SampledFrom(actions{
			mail(fmt.Sprint(x, "@example.com"), []string{english, dutch, "OK"}[y-1]),
			update(fmt.Sprint(x), fmt.Sprint(`"total": `, y), recorder.Row{}),
			do("note", fmt.Sprintf(`{"a": {"b": %d}, "list": [%d, %d]}`, x, y, x)),
			do("note", fmt.Sprintf(`{"a": null, "list": [%d, %d]}`, x, y)),
			handOff,
		}).Draw(t, "other")
	})

	side = rapid.SliceOfN(rapid.OneOf(moneyAction, otherAction), 0, 8)

	anyRules = rapid.Custom(func(t *rapid.T) differ.Rules {
		rules := kindRules("pay", differ.KindRules{Money: true})
		if rapid.Bool().Draw(t, "lenient") {
			rules.Ignore = []string{"db.*", "*"}[:small.Draw(t, "ignored")-1]
			rules.Kinds["refund"] = differ.KindRules{Tolerance: map[string]float64{"amount": 1}}
			rules.Kinds["note"] = differ.KindRules{Unordered: []any{"list"}}
		}
		return rules
	})
)

// holds checks a property on the same 300 seeds in every run. It returns what is wrong, or nothing.
func holds(t *testing.T, property func(t *rapid.T) string) {
	for seed := range 300 {
		if wrong := rapid.Custom(property).Example(seed); wrong != "" {
			t.Fatalf("seed %d: %s", seed, wrong)
		}
	}
}

func shuffled(t *rapid.T, list actions) actions {
	return rapid.Permutation(list).Draw(t, "order")
}

func TestOrderNeverMatters(t *testing.T) {
	gist := func(r differ.Result) string {
		return fmt.Sprint(outcome(r), fingerprints(r), r.Overpaid, r.Underpaid, r.UnsureMails)
	}
	holds(t, func(t *rapid.T) string {
		human, agent, rules := side.Draw(t, "human"), side.Draw(t, "agent"), anyRules.Draw(t, "rules")
		for _, a := range side.Draw(t, "declared") {
			agent = append(agent, declared(a))
		}
		if x, y := gist(judge(human, agent, rules)), gist(judge(shuffled(t, human), shuffled(t, agent), rules)); x != y {
			return fmt.Sprintf("%v against %v gives\n%s\nand in another order\n%s", human, agent, x, y)
		}
		return ""
	})
}

func TestACaseMatchesItself(t *testing.T) {
	holds(t, func(t *rapid.T) string {
		human := side.Draw(t, "human")
		if got := outcome(judge(human, shuffled(t, human), anyRules.Draw(t, "rules"))); got != "match" {
			return fmt.Sprintf("%v gives %s", human, got)
		}
		return ""
	})
}

func TestOneMoreMoneyActionNeverMatches(t *testing.T) {
	holds(t, func(t *rapid.T) string {
		human, more, rules := side.Draw(t, "human"), moneyAction.Draw(t, "more"), anyRules.Draw(t, "rules")
		longer := shuffled(t, append(slices.Clone(human), more))
		// An attempt comes last: before an equal payment it would be a retry.
		for _, agent := range []actions{longer, append(shuffled(t, human), refused(more))} {
			if r := judge(human, agent, rules); r.Verdict != differ.Differs || r.Findings[0].Severity != differ.Critical {
				return fmt.Sprintf("%v against %v gives %s", human, agent, outcome(r))
			}
		}
		if judge(longer, human, rules).Verdict == differ.Match {
			return fmt.Sprintf("%v matches without %v", longer, more)
		}
		return ""
	})
}

func TestEveryActionIsShownOnce(t *testing.T) {
	holds(t, func(t *rapid.T) string {
		human, agent := side.Draw(t, "human"), side.Draw(t, "agent")
		for _, a := range side.Draw(t, "more") {
			agent = append(agent, rapid.SampledFrom(actions{refused(a), declared(a)}).Draw(t, "how"))
		}
		humans, agents := map[int]int{}, map[int]int{}
		pairs := judge(human, shuffled(t, agent), anyRules.Draw(t, "rules")).Pairs
		for _, p := range pairs {
			humans[p.Human]++
			agents[p.Agent]++
		}
		for i := range max(len(human), len(agent)) {
			if i < len(human) && humans[i] != 1 || i < len(agent) && agents[i] != 1 {
				return fmt.Sprintf("%v against %v gives the pairs %v", human, agent, pairs)
			}
		}
		return ""
	})
}
