package console

import (
	"io"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

var checkStyles = map[audit.Result]style{audit.Failed: red, audit.Passed: green, audit.Unknown: yellow, audit.Waived: faint}

// The terminal shows this much of a check's evidence. The page has all.
const (
	maxObservations = 6
	maxQuote        = 160
)

// Checklist gives the evidence of each check that is open. The list of all comes last, where it stays in sight.
func Checklist(w io.Writer, list view.Checklist, role, page string) error {
	s := newSheet(w)
	width := 0
	for _, check := range list.Checks {
		width = max(width, widthOf(check.Name))
		if view.Open(check) {
			evidence(s, check)
		}
	}
	s.heading(toneStyles[list.Tone], list.Headline)
	for _, check := range list.Checks {
		s.line(cell{bold, "  " + pad(check.Name, width+2)}, cell{checkStyles[check.Result], pad(string(check.Result), len("unknown  "))},
			cell{plain, text.PrintableLine(check.Reason)})
	}
	s.gap()
	if role != "" {
		s.line(cell{bold, "Role:   "}, cell{plain, role})
	}
	s.line(cell{bold, "Report: "}, cell{plain, page})
	return s.flush()
}

func evidence(s *sheet, check audit.Check) {
	s.heading(checkStyles[check.Result], check.Name+": "+string(check.Result))
	against := view.Against(check)
	for _, o := range against[:min(len(against), maxObservations)] {
		s.line(cell{plain, "  " + text.PrintableLine(view.ObservationLine(o))})
		if o.Quote != "" {
			s.line(cell{faint, "    " + text.Clip(text.PrintableLine(o.Quote), maxQuote)})
		}
	}
	if more := len(against) - maxObservations; more > 0 {
		s.line(cell{faint, view.Sprintf("  And %d more, in the report.", more)})
	}
	for _, next := range check.Next {
		s.line(cell{bold, "  Next: "}, cell{plain, text.PrintableLine(next)})
	}
}

// checklistInBrief keeps a summary from looking clear while a check has failed.
func checklistInBrief(s *sheet, d view.Digest) {
	if d.Checklist != nil {
		s.heading(toneStyles[d.Checklist.Tone], d.Checklist.Headline)
	}
}

// NextSteps writes each command on a line of its own, under a comment that says what it is for.
func NextSteps(w io.Writer, steps []view.Fact) error {
	s := newSheet(w)
	s.line()
	s.line(cell{bold, "Next:"})
	for _, step := range steps {
		s.line(cell{faint, "  # " + step.Name})
		s.line(cell{plain, "  " + step.Value})
	}
	return s.flush()
}
