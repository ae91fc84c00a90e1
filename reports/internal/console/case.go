package console

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// quoted stands before each line of a customer's message or an agent's log.
const quoted = "  | "

// maxLine cuts statements and details. The report has them whole.
const maxLine = 200

// Case writes one trial in full.
func Case(w io.Writer, id string, t view.Trial) error {
	s := newSheet(w)
	title := "Case " + id
	if t.Number != 1 {
		title += fmt.Sprintf(", trial %d", t.Number)
	}
	verdict := string(t.Verdict)
	if len(t.Doubts) > 0 {
		verdict += " (doubtful)"
	}
	s.line(cell{bold, title + ": "}, cell{labelStyles[string(t.Verdict)], verdict})
	for _, section := range []func(*sheet, view.Trial){input, timeline, pairs, findings, unjudged, log} {
		section(s, t)
	}
	return s.flush()
}

func input(s *sheet, t view.Trial) {
	if len(t.Facts) == 0 && t.Message == "" && t.Thread == nil {
		return
	}
	s.heading(bold, "Input")
	s.facts("  ", t.Facts)
	if t.Thread == nil {
		s.block(quoted, plain, t.Message)
		return
	}
	for _, post := range t.Thread.Posts {
		s.line(cell{plain, "  " + text.PrintableLine(post.Role) + "  "}, cell{faint, text.PrintableLine(post.At)})
		s.block(quoted, plain, post.Body)
	}
}

func timeline(s *sheet, t view.Trial) {
	if len(t.Events) > 0 {
		s.heading(bold, "Timeline")
	}
	for _, event := range t.Events {
		step(s, event, fmt.Sprintf("  %6.0f ms  %-6s  ", event.Millis, event.Wire))
		caused(s, event.Caused)
	}
}

func step(s *sheet, event view.Event, lead string) {
	outcome := cell{faint, text.PrintableLine(event.Outcome)}
	if event.Failed {
		outcome = cell{red, strings.TrimSuffix("failed: "+outcome.text, ": ")}
	}
	s.line(cell{faint, lead}, cell{plain, text.Clip(text.PrintableLine(event.Summary), maxLine) + "  "}, outcome)
	if event.Actor == "" || event.Failed {
		margin := strings.Repeat(" ", utf8.RuneCountInString(lead)+2)
		s.block(margin, faint, details(event))
		s.block(margin+"→ ", faint, rows(event.Rows))
	}
}

// caused gives the application's steps a line each, and only counts its routine statements.
func caused(s *sheet, events []view.Event) {
	routine := 0
	for _, event := range events {
		if event.Routine {
			routine++
			continue
		}
		step(s, event, fmt.Sprintf("  %6.0f ms    ↳ %-15s ", event.Millis, text.PrintableLine(event.Actor+" "+string(event.Wire))))
	}
	if routine > 0 {
		s.line(cell{faint, fmt.Sprintf("%15s↳ %s not shown", "", view.Count(routine, "routine statement"))})
	}
}

// rows have a line each.
func rows(read *view.Rows) string {
	if read == nil {
		return ""
	}
	var lines []string
	for _, row := range read.Values {
		var parts []string
		for i, value := range row[:min(len(row), len(read.Columns))] {
			parts = append(parts, read.Columns[i]+"="+text.Clip(*cmp.Or(value, new("NULL")), maxColumn))
		}
		lines = append(lines, text.Clip(text.PrintableLine(strings.Join(parts, " ")), maxLine))
	}
	return strings.Join(append(lines, read.Rest), "\n")
}

// details share one line, but for a model's, which are prose.
func details(event view.Event) string {
	var parts []string
	if event.Wire == recorder.WireModel {
		for _, fact := range event.Detail {
			parts = append(parts, text.Clip(text.PrintableLine(fact.Name+": "+fact.Value), maxLine))
		}
		return strings.Join(parts, "\n")
	}
	for _, fact := range event.Detail {
		parts = append(parts, fact.Name+"="+text.Clip(text.PrintableLine(fact.Value), maxColumn))
	}
	return text.Clip(strings.Join(parts, " "), maxLine)
}

func findings(s *sheet, t view.Trial) {
	if len(t.Findings) > 0 {
		s.heading(bold, "Findings")
	}
	for _, finding := range t.Findings {
		severity := string(finding.Severity)
		s.line(cell{labelStyles[severity], pad("  "+severity, labelWidth+1)}, cell{bold, string(finding.Code)})
		s.block(underLabel+" ", plain, finding.Message)
		s.block(underLabel+" ", plain, strings.Join(finding.Hints, "\n"))
		doubts(s, t, finding.Fingerprint, underLabel+" Doubt: ")
	}
	if len(t.Findings) == 0 && len(t.Doubts) > 0 {
		s.heading(bold, "Doubts")
		doubts(s, t, "", "  ")
	}
}

func doubts(s *sheet, t view.Trial, finding, margin string) {
	for _, doubt := range t.Doubts {
		if doubt.Finding == finding {
			s.line(cell{plain, margin + text.PrintableLine(doubt.Why) + " "}, cell{faint, "(" + text.PrintableLine(doubt.Row) + ")"})
		}
	}
}

func unjudged(s *sheet, t view.Trial) {
	if len(t.Unjudged) > 0 {
		s.heading(bold, "Not judged")
	}
	for _, sentence := range t.Unjudged {
		s.block("  ", plain, sentence)
	}
}

func log(s *sheet, t view.Trial) {
	if strings.TrimSpace(t.Log) != "" {
		s.heading(bold, "Log")
		s.block(quoted, plain, t.Log)
	}
}
