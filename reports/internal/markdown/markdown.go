// Package markdown writes summary.md, which is meant to be posted on a pull request.
//
// It holds no message text or address: a section may use ids, counts, sums and
// the titles of groups, but never a finding's message, a value or a log. Each
// list and table is bounded, so that the whole stays below
// the 65,536 characters of a GitHub comment.
package markdown

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// The bounds of one list or table, and of one text in it.
const (
	maxRows  = 20
	maxBytes = 7000
	maxText  = 600
)

// sections make up the summary, in order. One with nothing to say writes nothing.
var sections = []func(*document, view.Digest){gate, answer, figures, groups, cautions, checklist, drills}

// Write writes the summary.
func Write(w io.Writer, d view.Digest) error {
	var doc document
	for _, section := range sections {
		section(&doc, d)
	}
	_, err := io.WriteString(w, strings.Join(doc.blocks, "\n\n")+"\n")
	return err
}

type document struct{ blocks []string }

// heading makes the first one the title.
func (d *document) heading(title string) {
	level := "### "
	if len(d.blocks) == 0 {
		level = "## "
	}
	d.blocks = append(d.blocks, level+escaped(title))
}

func (d *document) list(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+escaped(item))
	}
	d.bounded(nil, lines)
}

// labelled adds a list under a label, unless it is empty.
func (d *document) labelled(label string, items []string) {
	if len(items) > 0 {
		d.blocks = append(d.blocks, "**"+label+"**")
		d.list(items)
	}
}

// table takes cells that went through text or code.
func (d *document) table(head []string, rows [][]string) {
	var lines []string
	for _, cells := range rows {
		lines = append(lines, row(cells))
	}
	d.bounded([]string{row(head), strings.Repeat("|---", len(head)) + "|"}, lines)
}

// bounded adds as many lines as fit, and counts the rest.
func (d *document) bounded(head, lines []string) {
	shown, size := 0, 0
	for ; shown < min(len(lines), maxRows) && size+len(lines[shown]) <= maxBytes; shown++ {
		size += len(lines[shown])
	}
	if shown > 0 {
		d.blocks = append(d.blocks, strings.Join(append(head, lines[:shown]...), "\n"))
	}
	if shown < len(lines) {
		d.blocks = append(d.blocks, view.Sprintf("And %d more.", len(lines)-shown))
	}
}

func row(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

// markup matches what Markdown would act on, and what GitHub would turn into a link.
var markup = regexp.MustCompile("[\\\\`*_~\\[\\]<>|&$#]|://|www\\.")

// escaped makes any text stand for itself.
func escaped(raw string) string {
	escaped := markup.ReplaceAllStringFunc(text.Clip(view.Public(raw), maxText), func(found string) string {
		return fmt.Sprintf(`%s\%s`, found[:len(found)-1], found[len(found)-1:])
	})
	return strings.ReplaceAll(escaped, "@", "@\u2060") // a word joiner, so that nobody is mentioned
}

// code makes a code span for a table's cell.
func code(raw string) string {
	content := text.Clip(view.Public(raw), maxText)
	if strings.Contains(content, `\|`) || strings.Contains(content, "`") { // would end the cell or the span
		return escaped(raw)
	}
	return "`" + strings.ReplaceAll(content, "|", `\|`) + "`"
}
