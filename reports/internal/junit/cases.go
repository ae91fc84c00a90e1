package junit

import (
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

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
