package console

import (
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// sections make up the summary, in order. One with nothing to say writes nothing.
var sections = []func(*sheet, view.Digest){answer, figures, groups, cautions, drillsInBrief, checklistInBrief}

// Summary writes the run in brief, and where its page is.
func Summary(w io.Writer, d view.Digest, page string) error {
	s := newSheet(w)
	for _, section := range sections {
		section(s, d)
	}
	s.gap()
	s.line(cell{bold, "Report: "}, cell{plain, page})
	return s.flush()
}

func answer(s *sheet, d view.Digest) {
	s.heading(toneStyles[d.Answer.Tone], d.Answer.Headline)
	for _, reason := range d.Answer.Reasons {
		s.line(cell{plain, "  " + reason})
	}
}

func figures(s *sheet, d view.Digest) {
	s.gap()
	s.facts("", d.Figures)
}
