package markdown

import "github.com/replaydiff/replaydiff/reports/internal/view"

func answer(doc *document, d view.Digest) {
	if d.Gate == nil {
		doc.heading("replaydiff: " + d.Answer.Headline)
	} else {
		doc.heading("The whole run, baseline aside: " + d.Answer.Headline)
	}
	doc.list(d.Answer.Reasons)
}

func figures(doc *document, d view.Digest) {
	var rows [][]string
	for _, figure := range d.Figures {
		rows = append(rows, []string{text(figure.Name), text(figure.Value)})
	}
	doc.table([]string{"Measure", "Result"}, rows)
}
