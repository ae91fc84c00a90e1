package audit

import (
	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/text"
)

var reviewedCheck = checkRule{
	name:  "reviewed",
	asks:  "Every case is in the baseline, every finding has a decision, and no critical one is a known bug.",
	ofRun: true,
	begin: func(q *inquiry) inspector { return &reviewInspector{inquiry: q, cases: map[string]bool{}} },
}

const reviewRun = "Read the run with replaydiff review, and decide on each finding."

type reviewInspector struct {
	*inquiry
	cases map[string]bool
}

func (r *reviewInspector) see(result differ.Result) {
	if r.Baseline == nil {
		return
	}
	r.cases[result.Case] = true
	at, now := sighting{id: result.Case}, r.Baseline.Carry(gate.NewEntry(result))
	switch reviewed, found := r.Baseline.Entry(result.Case); {
	case !found:
		r.fail(at, reviewRun, "The case is not in the baseline.")
		return
	case reviewed.HumanHash != now.HumanHash:
		r.fail(at, reviewRun, "The human's actions have changed since the case was reviewed.")
		return
	case !reviewed.CoversHandOff(now):
		r.fail(at, reviewRun, "The agent hands off, and did not, or not in this way, when the case was reviewed.")
	}
	for _, f := range now.Findings {
		r.judge(at, f)
	}
}

func (r *reviewInspector) judge(at sighting, f gate.Finding) {
	name := string(f.Severity) + " " + string(f.Code)
	if f.Kind != "" {
		name += " in " + f.Kind
	}
	switch {
	case f.Decision == "" && f.Severity == differ.Note:
		r.remark(at, "A finding needs no decision: %s.", name)
	case f.Decision == "":
		r.fail(at, reviewRun, "A finding has no decision: %s.", name)
	case f.Decision == gate.KnownBug && f.Severity == differ.Critical:
		r.fail(at, "Mend each critical known bug, and replay.", "A finding is a known bug: %s.", name)
	case f.Decision == gate.KnownBug:
		r.pass(at, "A finding is a known bug: %s.", name)
	default:
		r.pass(at, "A finding was accepted: %s.", name)
	}
}

func (r *reviewInspector) conclude() {
	switch {
	case r.Baseline == nil:
		r.doubt(sighting{}, "Read the run with replaydiff review, and give its baseline to the audit with --baseline.", "There is no baseline.")
	case r.Baseline.RulesHash != gate.HashRules(r.Rules):
		r.doubt(sighting{}, "Read the report, then take the rules in with replaydiff accept.", "The compare rules changed since the review.")
	}
	r.sumUp("The baseline has each of %s, with a decision on every finding.", text.Count(len(r.cases), "case"))
}
