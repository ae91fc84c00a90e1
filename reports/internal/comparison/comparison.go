// Package comparison says how each case changed between two runs. It does no I/O.
//
// Both runs are judged again by one set of rules, so that neither a changed rule nor a newer replaydiff passes for a changed agent.
// Two findings are the same if their fingerprints are. A case gets the first of these that applies:
//
//  1. Added or removed: only one run has a result for it.
//  2. Changed, if either run has only invalid trials of it; same, if both have. Invalid trials count nowhere else.
//  3. Regressed: it has a new critical or major finding, or has one more often than chance explains. A new finding is
//     noise instead if it is major and fewer than half of the trials have a new one, as in the gate; or if it is one more
//     value of a finding that already varied between trials, and no more money is at stake than before.
//  4. Fixed: it lost such a finding, beyond chance, and gained none. No trial may end in an error, since the agent may not
//     have got as far as the bug, the person's actions must be the same in both runs, and the earlier run must have judged that kind.
//  5. Changed: a finding, a note or a hand-off came or went, or its share of the trials moved beyond chance.
//  6. Same. Wording, tokens and time do not count.
//
// A move is beyond chance if it is between no trial and every trial, or if Fisher's exact test gives it at most 5%, one-sided.
package comparison

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// Format is that of compare.json.
const Format = 1

// A Comparison sets two runs side by side. Its JSON form is compare.json, which holds no message text.
type Comparison struct {
	Format  int     `json:"format"`
	Before  Run     `json:"before"`
	After   Run     `json:"after"`
	Summary Summary `json:"summary"`
	// Cautions name what else than the agent may explain a change, or hide one.
	Cautions []Caution `json:"cautions"`
	// Cases are sorted by id.
	Cases []Case `json:"cases"`
}

// A Change says what became of a case.
type Change string

// The changes.
const (
	Same      Change = "same"
	Fixed     Change = "fixed"
	Regressed Change = "regressed"
	Changed   Change = "changed"
	Added     Change = "added"
	Removed   Change = "removed"
)

// Of compares two runs. Its only error is one from their results.
func Of(before, after Run) (Comparison, error) {
	rules := commonRules(before.Rules, after.Rules)
	olds, err := before.trials(rules)
	if err != nil {
		return Comparison{}, err
	}
	news, err := after.trials(rules)
	if err != nil {
		return Comparison{}, err
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
	slices.SortFunc(ids, groups.CompareIDs)

	c := Comparison{Format: Format, Before: before, After: after}
	for _, id := range slices.Compact(ids) {
		c.Cases = append(c.Cases, compareCase(id, olds[id], news[id]))
	}
	c.Summary, c.Cautions = summarize(c.Cases), c.cautions()
	return c, nil
}
