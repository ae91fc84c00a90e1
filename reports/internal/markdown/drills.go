package markdown

import (
	"slices"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// maxStories bounds the stories of all drills together, in bytes. The table has each drill's reason all the same.
const maxStories = 20_000

func drills(doc *document, d view.Digest) {
	if d.Drills == nil {
		return
	}
	doc.heading(d.Drills.Headline)
	var rows [][]string
	for _, drill := range d.Drills.List {
		rows = append(rows, []string{code(drill.Name), text(string(drill.Result)), text(drill.Reason)})
	}
	doc.table([]string{"Drill", "Result", "Why"}, rows)

	room := maxStories
	for _, drill := range d.Drills.List {
		if drill.Story == nil {
			continue
		}
		blocks := story(drill)
		for _, block := range blocks {
			room -= len(block)
		}
		if room >= 0 {
			doc.blocks = append(doc.blocks, blocks...)
		}
	}
}

func story(drill view.Drill) []string {
	var timeline document
	var lines []string
	for _, step := range drill.Story.Steps {
		lines = append(lines, step.Line())
	}
	timeline.list(lines)
	return slices.Concat(
		[]string{"#### " + text(drill.Name+" failed in "+drill.Tally), text(drill.Fault), text(drill.Story.Title + ": " + drill.Reason)},
		timeline.blocks,
		[]string{"**Cure:** " + text(drill.Story.Cure), "**Again:** " + code(drill.Story.Command)},
	)
}
