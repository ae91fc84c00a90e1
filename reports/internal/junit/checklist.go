package junit

import (
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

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
