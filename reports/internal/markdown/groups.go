package markdown

import "github.com/replaydiff/replaydiff/reports/internal/view"

func groups(doc *document, d view.Digest) {
	if len(d.Groups) == 0 {
		return
	}
	var rows [][]string
	for _, group := range d.Groups {
		rows = append(rows, []string{text(group.Label()), text(group.String()), code(view.List(group.Cases))})
	}
	doc.heading("Differences, worst first")
	doc.table([]string{"Severity", "Difference", "Cases"}, rows)
}
