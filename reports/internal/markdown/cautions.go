package markdown

import "github.com/replaydiff/replaydiff/reports/internal/view"

func cautions(doc *document, d view.Digest) {
	var notes []string
	for _, note := range d.Cautions() {
		notes = append(notes, note.Text)
	}
	if len(notes) > 0 {
		doc.heading("Cautions")
		doc.list(notes)
	}
}
