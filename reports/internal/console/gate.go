package console

import (
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Gate writes the gate's outcome. It names every regression, however many there are.
func Gate(w io.Writer, gate view.Gate, command func(id string) string) error {
	s := newSheet(w)
	s.heading(toneStyles[gate.Tone], gate.Headline)
	for _, obstacle := range gate.Obstacles {
		s.block("  ", plain, obstacle)
	}
	for _, remark := range gate.Remarks {
		s.block("  ", plain, remark)
	}
	for _, regression := range gate.Regressions {
		s.heading(bold, "Case "+regression.Case)
		for _, message := range regression.Messages {
			s.block("  ", plain, view.Clip(message, maxMessage))
		}
		s.line(cell{faint, "  " + command(regression.Case)})
	}
	return s.flush()
}
