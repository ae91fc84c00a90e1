package markdown

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

func gate(doc *document, d view.Digest) {
	if d.Gate == nil {
		return
	}
	doc.heading("replaydiff: " + d.Gate.Headline)
	doc.list(slices.Concat(d.Gate.Obstacles, d.Gate.Remarks))
	var rows [][]string
	for _, r := range d.Gate.Regressions {
		rows = append(rows, []string{code(r.Case), text(strings.Join(r.Differences, "; ")), code(d.Command(r.Case))})
	}
	doc.table([]string{"Case", "What is new", "To see it"}, rows)
}
