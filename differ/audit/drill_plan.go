package audit

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// A DrillPlan gives the ids of the cases for each drill that is to run.
type DrillPlan map[string][]string

// Cases lists every id once.
func (p DrillPlan) Cases() []string {
	var ids []string
	for _, cases := range p {
		ids = append(ids, cases...)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// A candidate is what matters of a run's result for choosing cases.
type candidate struct {
	id                 string
	at                 time.Time
	money, keyed, sent bool
	appDrills          []string
}

// PlanDrills picks from a run's results. With no names it plans every drill that can apply.
// With no ids each drill picks its own cases: most take the newest three in which the agent moved money.
func PlanDrills(results iter.Seq2[differ.Result, error], names, ids []string) (DrillPlan, error) {
	for _, name := range names {
		if !slices.Contains(DrillNames(), name) {
			return nil, usererr.New("there is no drill %q", name).Fix("Name one of: %s", strings.Join(DrillNames(), ", "))
		}
	}
	judged, err := candidates(results, ids)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 && len(judged) == 0 {
		return nil, usererr.New("the run has no case that could be judged, so there is none to drill").Fix("Its report says why")
	}
	plan := DrillPlan{}
	for _, rule := range drillRules {
		applies := func(c candidate) bool { return rule.needs == nil || slices.Contains(c.appDrills, rule.name) }
		switch {
		case len(names) > 0 && !slices.Contains(names, rule.name):
		case len(names) == 0 && rule.needs != nil && !slices.ContainsFunc(judged, applies):
		case len(ids) > 0:
			plan[rule.name] = ids
		case rule.needs != nil:
			plan[rule.name] = newest(judged, 3, func(c candidate) bool { return applies(c) && c.money }, applies)
		default:
			plan[rule.name] = rule.cases(judged)
		}
	}
	return plan, nil
}

// payingCases picks the newest three cases in which the agent moved money, or else in which it sent anything.
func payingCases(judged []candidate) []string {
	return newest(judged, 3,
		func(c candidate) bool { return c.money && c.keyed },
		func(c candidate) bool { return c.money },
		func(c candidate) bool { return c.keyed },
		func(c candidate) bool { return c.sent })
}

// candidates returns the judged cases, newest first, and checks that the run has those that are named.
func candidates(results iter.Seq2[differ.Result, error], named []string) ([]candidate, error) {
	byID, unseen := map[string]candidate{}, slices.Clone(named)
	for result, err := range results {
		if err != nil {
			return nil, err
		}
		unseen = slices.DeleteFunc(unseen, func(id string) bool { return id == result.Case })
		if result.Verdict == differ.Invalid || result.Verdict == differ.Error {
			continue
		}
		c := byID[result.Case] // of its other trials
		c.id, c.at = result.Case, result.At
		c.money = c.money || result.AgentDid == differ.MovedMoney
		c.keyed = c.keyed || slices.ContainsFunc(result.Sends, takesKey)
		c.sent = c.sent || len(result.Sends) > 0
		c.appDrills = append(c.appDrills, appDrillsFor(result)...)
		byID[c.id] = c
	}
	if len(unseen) > 0 {
		return nil, usererr.New("the run has no result for case %q", unseen[0]).Fix("Its report lists the cases")
	}
	var judged []candidate
	for _, c := range byID {
		judged = append(judged, c)
	}
	slices.SortFunc(judged, func(a, b candidate) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.id, a.id)) })
	return judged, nil
}

// newest takes the cases that pass the first test that any does. If none does, it takes one all the same:
// the agent may have changed since the run, and if not, the drill will say why it is skipped.
func newest(judged []candidate, most int, tests ...func(candidate) bool) (ids []string) {
	for _, test := range tests {
		for _, c := range judged {
			if test(c) && len(ids) < most {
				ids = append(ids, c.id)
			}
		}
		if len(ids) > 0 {
			return ids
		}
	}
	return []string{judged[0].id}
}

func takesKey(send recorder.Send) bool { return kinds.Idempotent(string(send.Wire)) }
