package console

import (
	"io"
	"slices"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// Gate writes the gate's outcome. It names every regression, however many there are.
// The messages are those of the findings, by fingerprint.
func Gate(w io.Writer, gate view.Gate, messages map[string]string, command func(id string) string) error {
	s := newSheet(w)
	s.heading(toneStyles[gate.Tone], gate.Headline)
	for _, line := range slices.Concat(gate.Obstacles, gate.Remarks) {
		s.line(cell{plain, "  " + line})
	}
	for _, regression := range gate.Regressions {
		s.heading(bold, "Case "+regression.Case)
		for i, item := range regression.Items {
			s.line(cell{labelStyles[string(item.Severity)], "  " + string(item.Code) + ": "}, cell{plain, regression.Differences[i]})
			s.block("    ", plain, text.Clip(messages[item.Fingerprint], maxMessage))
		}
		s.line(cell{faint, "  " + command(regression.Case)})
	}
	return s.flush()
}
