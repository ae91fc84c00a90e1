package console

import (
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// sections make up the summary, in order. One with nothing to say writes nothing.
var sections = []func(*sheet, view.Digest){answer, figures, groups, cautions, limits, drillsInBrief, checklistInBrief}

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

// Answer writes the answer alone, below what a command has said already.
func Answer(w io.Writer, a view.Answer) error {
	s := newSheet(w)
	s.line()
	s.line(cell{toneStyles[a.Tone], a.Headline})
	reasons(s, a)
	return s.flush()
}

func answer(s *sheet, d view.Digest) {
	s.heading(toneStyles[d.Answer.Tone], d.Answer.Headline)
	reasons(s, d.Answer)
	if len(d.Proof) > 0 {
		s.heading(bold, "What this sample shows")
	}
	for _, line := range d.Proof {
		s.line(cell{plain, "  " + line})
	}
}

func reasons(s *sheet, a view.Answer) {
	unsafe, left := a.Lines()
	for _, line := range unsafe {
		s.line(cell{plain, "  " + line})
	}
	if a.Change != "" {
		s.line(cell{plain, "  " + a.Change})
	}
	if len(left) > 0 {
		s.line(cell{bold, "  Left to do:"})
	}
	for _, line := range left {
		s.line(cell{plain, "    " + line})
	}
}

func figures(s *sheet, d view.Digest) {
	s.gap()
	s.facts("", d.Figures)
}
