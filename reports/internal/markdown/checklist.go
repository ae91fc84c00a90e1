package markdown

import (
	"github.com/replaydiff/replaydiff/internal/wording"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

func checklist(doc *document, d view.Digest) {
	if d.Checklist == nil {
		return
	}
	doc.heading(d.Checklist.Headline)
	var rows [][]string
	for _, check := range d.Checklist.Checks {
		next := ""
		if len(check.Next) > 0 {
			next = check.Next[0]
		}
		// Shorter than other cells, so that all ten rows fit.
		rows = append(rows, []string{code(check.Name), text(string(check.Result)), text(wording.Clip(check.Reason, 220)), text(wording.Clip(next, 180))})
	}
	doc.table([]string{"Check", "Result", "Why", "Next"}, rows)
}
