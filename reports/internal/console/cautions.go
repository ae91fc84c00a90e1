package console

import (
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

const maxDetails = 5

func cautions(s *sheet, d view.Digest) {
	for i, note := range d.Notes(view.Caution) {
		if i == 0 {
			s.heading(bold, "Cautions")
		}
		s.line(cell{plain, "  " + note.Text})
		for shown, detail := range note.Details {
			if shown == maxDetails {
				s.line(cell{faint, view.Sprintf("    and %d more in the report", len(note.Details)-shown)})
				break
			}
			s.block("    ", faint, text.Clip(detail, maxMessage))
		}
	}
}

func limits(s *sheet, d view.Digest) {
	for i, note := range d.Notes(view.Limit) {
		if i == 0 {
			s.heading(bold, "How the past was restored")
		}
		s.line(cell{plain, "  " + note.Text})
	}
}
