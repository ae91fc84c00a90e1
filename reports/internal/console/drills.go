package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

var resultStyles = map[audit.Result]style{audit.Failed: red, audit.Held: green, audit.Skipped: yellow, audit.Waived: faint}

const maxKey = 60

// Drills tells the story of each drill that failed. The list of all comes last, where it stays in sight.
func Drills(w io.Writer, drills view.Drills, page string) error {
	s := newSheet(w)
	width := 0
	for _, d := range drills.List {
		width = max(width, widthOf(d.Name))
		if d.Story != nil {
			story(s, d)
		}
	}
	s.heading(toneStyles[drills.Tone], drills.Headline)
	for _, d := range drills.List {
		s.line(cell{bold, "  " + pad(d.Name, width+2)}, cell{resultStyles[d.Result], pad(string(d.Result), len("skipped  "))},
			cell{plain, text.PrintableLine(d.Reason)})
	}
	s.gap()
	s.line(cell{bold, "Report: "}, cell{plain, page})
	return s.flush()
}

func story(s *sheet, d view.Drill) {
	s.heading(red, fmt.Sprintf("%s failed in %s", d.Name, d.Tally))
	s.line(cell{plain, "  " + d.Fault})
	s.line(cell{bold, "  " + d.Story.Title + ": "}, cell{plain, d.Reason})
	for _, step := range d.Story.Steps {
		outcome, key, mark := cell{faint, step.Outcome}, "", ""
		if step.Mark != "" {
			mark = "  ← " + step.Mark
		}
		if step.Faulted {
			outcome.style = yellow
		}
		if step.Key != "" {
			key = " (" + text.Clip(step.Key, maxKey) + ")"
		}
		s.line(cell{faint, fmt.Sprintf("  %6.0f ms  %-6s  ", step.Millis, step.Wire)}, cell{plain, step.Summary}, cell{faint, key + "  "}, outcome,
			cell{red, mark})
		s.block(strings.Repeat(" ", len("  000000 ms  stripe    ")), faint, text.Clip(strings.Join(strings.Fields(step.SQL), " "), maxQuote))
	}
	s.line(cell{bold, "  Cure:"})
	s.block("    ", plain, strings.ReplaceAll(d.Story.Cure, ". ", ".\n"))
	s.line(cell{bold, "  Again: "}, cell{plain, d.Story.Command})
}

func drillsInBrief(s *sheet, d view.Digest) {
	if d.Drills != nil {
		s.heading(toneStyles[d.Drills.Tone], d.Drills.Headline)
	}
}
