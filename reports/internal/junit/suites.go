package junit

import (
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// run has an error if the run as a whole proves nothing, so that passing cases cannot make it look green.
func run(d view.Digest) suite {
	var reasons []string
	switch {
	case d.Gate != nil:
		reasons = d.Gate.Obstacles
	case !d.Complete:
		reasons = []string{"The run is incomplete."}
	case len(d.Cases) == 0:
		reasons = []string{"No case was replayed."}
	}
	if len(reasons) == 0 {
		return suite{}
	}
	return suite{Name: "run", Cases: []test{{Name: "the run can be judged", Error: newProblem("unjudged", reasons...)}}}
}

// cases has a test for each case. In a gated run exactly the regressions fail;
// otherwise every case does that is not a match in all its trials.
func cases(d view.Digest) suite {
	regressions := map[string][]string{}
	if d.Gate != nil {
		for _, r := range d.Gate.Regressions {
			regressions[r.Case] = r.Differences
		}
	}
	s := suite{Name: "cases"}
	for _, c := range d.Cases {
		t := test{Name: "case " + c.ID, Seconds: fmt.Sprintf("%.3f", c.Millis/1000)}
		explain := func(kind differ.Verdict, differences []string) *problem {
			return newProblem(string(kind), slices.Concat(differences, []string{d.Command(c.ID)})...)
		}
		differences, regressed := regressions[c.ID]
		switch verdict := worst(c); {
		case regressed:
			t.Failure = explain("regression", differences)
		case c.Trials == 0:
			t.Error = newProblem("missing", "The case has no result.")
		case verdict == differ.Invalid, verdict == differ.Error && d.Gate == nil:
			t.Error = explain(verdict, c.Differences)
		case verdict != differ.Match && d.Gate == nil:
			t.Failure = explain(verdict, c.Differences)
		}
		s.Cases = append(s.Cases, t)
	}
	return s
}

func worst(c view.Case) differ.Verdict {
	for _, verdict := range []differ.Verdict{differ.Invalid, differ.Error, differ.Differs, differ.Escalated} {
		if c.Verdicts[verdict] > 0 {
			return verdict
		}
	}
	return differ.Match
}

// drills has a test for each drill that was run. Only one that held passes.
func drills(d view.Digest) suite {
	s := suite{Name: "drills"}
	if d.Drills == nil {
		return s
	}
	for _, drill := range d.Drills.List {
		t := test{Name: "drill " + drill.Name}
		switch drill.Result {
		case audit.Held:
		case audit.Skipped, audit.Waived:
			t.Skipped = &skip{view.Public(string(drill.Result) + ": " + drill.Reason)}
		default:
			t.Failure = newProblem("drill", story(drill)...)
		}
		s.Cases = append(s.Cases, t)
	}
	return s
}

type skip struct {
	Message string `xml:"message,attr"`
}

func story(drill view.Drill) []string {
	lines := []string{drill.Reason, drill.Fault}
	if drill.Story == nil {
		return lines
	}
	lines = append(lines, drill.Story.Title)
	for _, step := range drill.Story.Steps {
		lines = append(lines, step.Line())
	}
	return append(lines, "Cure: "+drill.Story.Cure, drill.Story.Command)
}

// checklist has a test for each check of the audit. One that is unknown or waived is skipped.
func checklist(d view.Digest) suite {
	s := suite{Name: "audit"}
	if d.Checklist == nil {
		return s
	}
	for _, check := range d.Checklist.Checks {
		t := test{Name: "check " + check.Name}
		switch check.Result {
		case audit.Passed:
		case audit.Failed:
			var lines []string
			for _, o := range view.Against(check) {
				lines = append(lines, view.ObservationLine(o))
			}
			t.Failure = newProblem("check", append(lines, check.Next...)...)
		default:
			t.Skipped = &skip{view.Public(string(check.Result) + ": " + check.Reason)}
		}
		s.Cases = append(s.Cases, t)
	}
	return s
}
