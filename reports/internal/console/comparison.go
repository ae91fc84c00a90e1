package console

import (
	"io"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// shownTopics is the most lines of one section of a comparison.
const shownTopics = 10

// Comparison writes what changed between two runs, and where its page is.
func Comparison(w io.Writer, c view.Comparison, page string) error {
	s := newSheet(w)
	s.heading(toneStyles[c.Tone], c.Headline)
	for _, reason := range c.Reasons {
		s.line(cell{plain, "  " + reason})
	}
	for _, caution := range c.Cautions {
		s.line(cell{yellow, "  Caution: "}, cell{plain, caution})
	}
	s.gap()
	shifts(s, append([]view.Shift{{Before: "Before", After: "After", Change: "Change"}}, c.Figures...))
	for _, section := range c.Sections {
		if !section.Brief {
			topics(s, section)
		}
	}
	s.gap()
	s.line(cell{bold, "Report: "}, cell{plain, page})
	return s.flush()
}

func shifts(s *sheet, rows []view.Shift) {
	var name, before, after int
	for _, row := range rows {
		name, before, after = max(name, widthOf(row.Name)), max(before, widthOf(row.Before)), max(after, widthOf(row.After))
	}
	for _, row := range rows {
		values := pad(row.Before, before+2) + pad(row.After, after+2)
		s.line(cell{faint, pad(row.Name, name+2)}, cell{plain, values}, cell{toneStyles[row.Tone], row.Change})
	}
}

func topics(s *sheet, section view.Section) {
	s.heading(bold, section.Title+": "+view.Count(section.Size, "case"))
	for i, topic := range section.Topics {
		if i == shownTopics {
			s.line(cell{faint, view.Sprintf("  and %d more in the report", len(section.Topics)-i)})
			break
		}
		severity := string(topic.Severity)
		s.line(cell{labelStyles[severity], "  " + pad(severity, 10)}, cell{plain, topic.Title + ": "}, cell{faint, text.PrintableLine(topic.IDs())})
	}
}
