package gate

import (
	"iter"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// Check judges a run case by case, never by a pass rate. Its only error is one from results.
//
//  1. The run is [Unjudged] if the baseline is nil or empty, the run is empty or incomplete, a case is
//     invalid, the compare rules or a case's human actions changed, or the run lacks a case of the
//     baseline. Only a run that was limited to named cases may lack any; skipping one is no excuse.
//  2. New in a trial are: a critical or major finding that has no decision, a hand-off that the case
//     did not have or something further beside one, and an error. A case that the baseline lacks has no decisions.
//  3. A new critical finding is a regression, in however few trials. Anything else that is new is one if
//     at least half of the case's trials have something new, the same thing or not. Otherwise it is flaky.
//  4. A known bug passes and is listed, as is a reviewed finding that is gone.
//  5. A decision of the first release covers all that it did then, and is listed if a new one would cover less.
func Check(
	baseline *Baseline, manifest recorder.Manifest, complete bool, rules differ.Rules, results iter.Seq2[differ.Result, error],
) (Outcome, error) {
	cases, err := collect(results)
	if err != nil {
		return Outcome{Status: Unjudged}, err
	}
	if baseline == nil {
		baseline = NewBaseline(rules)
	}
	o := Outcome{Cases: len(cases)}
	o.checkBaseline(baseline, manifest, rules, cases)
	o.checkRun(manifest, complete, cases)
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		o.checkCase(baseline, cases[id])
	}
	switch {
	case len(o.Obstacles) > 0:
		o.Status = Unjudged
	case len(o.Regressions) > 0:
		o.Status = Failed
	default:
		o.Status = Passed
	}
	return o, nil
}

func (o *Outcome) checkBaseline(baseline *Baseline, manifest recorder.Manifest, rules differ.Rules, cases map[string]trials) {
	if len(baseline.Cases) == 0 {
		o.obstruct(NoBaseline)
	}
	if baseline.RulesHash != HashRules(rules) {
		o.obstruct(RulesChanged)
	}
	planned := map[string]bool{}
	for _, id := range manifest.Cases {
		planned[id] = true
	}
	for _, id := range baseline.IDs() {
		_, skipped := manifest.Skipped[id]
		switch {
		case planned[id] || len(cases[id]) > 0:
		case manifest.Limited:
			o.NotReplayed++
		case skipped:
			o.obstruct(SkippedCase, id)
		default:
			o.obstruct(MissingCase, id)
		}
	}
}

// checkRun counts the results too: their file may have lost lines since the run was marked complete.
func (o *Outcome) checkRun(manifest recorder.Manifest, complete bool, cases map[string]trials) {
	if len(cases) == 0 {
		o.obstruct(NoCases)
	}
	if !complete {
		o.obstruct(Incomplete)
	}
	for _, id := range manifest.Cases {
		if cases[id].distinct() < max(manifest.Repeat, 1) {
			o.obstruct(Incomplete, id)
		}
	}
}
