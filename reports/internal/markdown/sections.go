package markdown

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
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
		rows = append(rows, []string{code(r.Case), escaped(strings.Join(r.Differences, "; ")), code(d.Command(r.Case))})
	}
	doc.table([]string{"Case", "What is new", "To see it"}, rows)
}

func answer(doc *document, d view.Digest) {
	if d.Gate == nil {
		doc.heading("replaydiff: " + d.Answer.Headline)
	} else {
		doc.heading("May it launch? " + d.Answer.Headline)
	}
	unsafe, left := d.Answer.Lines()
	if d.Answer.Change != "" {
		unsafe = append(unsafe, d.Answer.Change)
	}
	doc.list(unsafe)
	doc.labelled("Left to do", left)
	doc.labelled("What this sample shows", d.Proof)
}

func figures(doc *document, d view.Digest) {
	var rows [][]string
	for _, figure := range d.Figures {
		rows = append(rows, []string{escaped(figure.Name), escaped(figure.Value)})
	}
	doc.table([]string{"Measure", "Result"}, rows)
}

func groups(doc *document, d view.Digest) {
	if len(d.Groups) == 0 {
		return
	}
	var rows [][]string
	for _, group := range d.Groups {
		rows = append(rows, []string{escaped(group.Label()), escaped(group.String()), code(view.List(group.Cases))})
	}
	doc.heading("Differences, worst first")
	doc.table([]string{"Severity", "Difference", "Cases"}, rows)
}

func cautions(doc *document, d view.Digest) {
	texts := func(level view.TrustLevel) (notes []string) {
		for _, note := range d.Notes(level) {
			notes = append(notes, note.Text)
		}
		return notes
	}
	if notes := texts(view.Caution); len(notes) > 0 {
		doc.heading("Cautions")
		doc.list(notes)
	}
	doc.labelled("How the past was restored", texts(view.Limit))
}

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
		rows = append(rows, []string{code(check.Name), escaped(string(check.Result)), escaped(text.Clip(check.Reason, 220)), escaped(text.Clip(next, 180))})
	}
	doc.table([]string{"Check", "Result", "Why", "Next"}, rows)
}

// maxStories bounds the stories of all drills together, in bytes. The table has each drill's reason all the same.
const maxStories = 20_000

func drills(doc *document, d view.Digest) {
	if d.Drills == nil {
		return
	}
	doc.heading(d.Drills.Headline)
	var rows [][]string
	for _, drill := range d.Drills.List {
		rows = append(rows, []string{code(drill.Name), escaped(string(drill.Result)), escaped(drill.Title + ": " + drill.Reason)})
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
		[]string{"#### " + escaped(drill.Name+" failed in "+drill.Tally), escaped(drill.Fault), escaped(drill.Story.Title + ": " + drill.Reason)},
		timeline.blocks,
		[]string{"**Cure:** " + escaped(drill.Story.Cure), "**Again:** " + code(drill.Story.Command)},
	)
}
