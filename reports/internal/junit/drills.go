package junit

import (
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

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
