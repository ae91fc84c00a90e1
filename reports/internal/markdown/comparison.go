package markdown

import (
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// WriteComparison writes the summary of what changed between two runs.
func WriteComparison(w io.Writer, c view.Comparison) error {
	var doc document
	doc.heading(c.Headline)
	doc.list(c.Reasons)
	doc.labelled("Caution", c.Cautions)
	var figures [][]string
	for _, f := range c.Figures {
		figures = append(figures, []string{escaped(f.Name), escaped(f.Before), escaped(f.After), escaped(f.Change)})
	}
	doc.table([]string{"", "Before", "After", "Change"}, figures)
	for _, section := range c.Sections {
		if section.Brief {
			continue
		}
		var rows [][]string
		for _, t := range section.Topics {
			rows = append(rows, []string{string(t.Severity), escaped(t.Title), view.Sprintf("%d", len(t.Cases)), escaped(t.IDs())})
		}
		doc.heading(section.Title + ": " + view.Count(section.Size, "case"))
		doc.table([]string{"Severity", "What", "Cases", "Which"}, rows)
	}
	_, err := io.WriteString(w, strings.Join(doc.blocks, "\n\n")+"\n")
	return err
}
