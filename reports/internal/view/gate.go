package view

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// A Gate is the outcome of holding a run against a baseline. It holds no message text.
type Gate struct {
	Tone     Tone
	Headline string
	// Obstacles say why the gate cannot judge the run.
	Obstacles []string
	// Regressions fail the gate. The cases with a critical one come first.
	Regressions []Regression
	// Remarks are what the gate saw and let pass.
	Remarks []string
}

// A Regression is a case that got worse.
type Regression struct {
	Case string
	// Items are what is new, and Differences say each in a sentence.
	Items       []gate.Item
	Differences []string
}

// GateOf puts an outcome into words. Only one that says it passed is clear.
func GateOf(o gate.Outcome) Gate {
	g := Gate{Tone: Unknown, Headline: "The gate cannot judge this run", Regressions: regressions(o.Regressions), Remarks: remarks(o)}
	switch o.Status {
	case gate.Passed:
		g.Tone, g.Headline = Clear, "Gate passed: no regression in "+Count(o.Cases, "case")
	case gate.Failed:
		g.Tone, g.Headline = Stop, Sprintf("Gate failed: %d of %s regressed", len(g.Regressions), Count(o.Cases, "case"))
	}
	for _, obstacle := range o.Obstacles {
		g.Obstacles = append(g.Obstacles, obstacle.Cause+". "+obstacle.Remedy+".")
	}
	return g
}

// regressions relies on the items' order: by case, and within a case worst first.
func regressions(items []gate.Item) []Regression {
	var all []Regression
	for _, item := range items {
		if len(all) == 0 || all[len(all)-1].Case != item.Case {
			all = append(all, Regression{Case: item.Case})
		}
		last := &all[len(all)-1]
		last.Items, last.Differences = append(last.Items, item), append(last.Differences, sentence(item))
	}
	rank := func(r Regression) int {
		return slices.Index([]differ.Severity{differ.Critical, differ.Major}, r.Items[0].Severity)
	}
	slices.SortStableFunc(all, func(a, b Regression) int { return rank(a) - rank(b) })
	return all
}

func sentence(item gate.Item) string {
	alone := differ.Result{Verdict: differ.Escalated}
	if item.Code != gate.Escalated {
		finding := differ.Finding{Code: item.Code, Severity: item.Severity, Kind: item.Kind, Field: item.Field}
		alone = differ.Result{Verdict: differ.Differs, Findings: []differ.Finding{finding}}
	}
	text := groups.Sentences(alone)[0] + " (" + string(item.Severity)
	if item.Trials > 1 {
		text += Sprintf(", in %d of %d trials", item.Shown, item.Trials)
	}
	return text + ")"
}

func remarks(o gate.Outcome) []string {
	var all []string
	name := func(label string, items []gate.Item) {
		var ids []string
		for _, item := range items {
			ids = append(ids, item.Case)
		}
		if ids = slices.Compact(ids); len(ids) > 0 {
			all = append(all, label+" in "+Count(len(ids), "case")+": "+List(ids))
		}
	}
	name("Flaky, and too rare to fail the gate,", o.Flaky)
	name("Known bugs remain", o.KnownBugs)
	name("A reviewed difference is gone", o.Fixed)
	name("Older decisions cover more than new ones would (accept narrows them)", o.Broad)
	if o.Unreviewed > 0 {
		all = append(all, "Not in the baseline yet: "+Count(o.Unreviewed, "case"))
	}
	if o.NotReplayed > 0 {
		all = append(all, "In the baseline, and not replayed: "+Count(o.NotReplayed, "case"))
	}
	return all
}
