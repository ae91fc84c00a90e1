package audit

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// How many cases are drilled when none is named.
const (
	faultedCases = 3
	pressedCases = 20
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
	id                  string
	at                  time.Time
	money, stripe, sent bool
}

// PlanDrills picks from a run's results. With no names it plans every drill. With no ids it takes
// the newest three cases in which the agent moved money, and for pressure twenty in which it moved none.
func PlanDrills(results iter.Seq2[differ.Result, error], names, ids []string) (DrillPlan, error) {
	for _, name := range names {
		if !slices.Contains(DrillNames(), name) {
			return nil, fmt.Errorf("there is no drill %q.\nName one of: %s", name, strings.Join(DrillNames(), ", "))
		}
	}
	judged, err := candidates(results, ids)
	if err != nil {
		return nil, err
	}
	faulted, pressed := ids, ids
	if len(ids) == 0 {
		if len(judged) == 0 {
			return nil, errors.New("the run has no case that could be judged, so there is none to drill.\nIts report says why")
		}
		faulted = newest(judged, faultedCases,
			func(c candidate) bool { return c.money && c.stripe },
			func(c candidate) bool { return c.money },
			func(c candidate) bool { return c.stripe },
			func(c candidate) bool { return c.sent })
		pressed = newest(judged, pressedCases, func(c candidate) bool { return !c.money })
	}
	plan := DrillPlan{}
	for _, name := range DrillNames() {
		switch {
		case len(names) > 0 && !slices.Contains(names, name):
		case name == pressure.name:
			plan[name] = pressed
		default:
			plan[name] = faulted
		}
	}
	return plan, nil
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
		c.stripe = c.stripe || slices.ContainsFunc(result.Sends, isStripe)
		c.sent = c.sent || len(result.Sends) > 0
		byID[c.id] = c
	}
	if len(unseen) > 0 {
		return nil, fmt.Errorf("the run has no result for case %q.\nIts report lists the cases", unseen[0])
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

func isStripe(send recorder.Send) bool { return send.Wire == recorder.WireStripe }
