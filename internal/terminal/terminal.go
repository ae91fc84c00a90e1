// Package terminal keeps users' text from acting on a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Text spells out every character that could move the cursor, start an escape
// sequence or reorder a line. Line feeds and tabs stay.
func Text(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Line is [Text] on one line, so that the text cannot pass for a line of ours.
func Line(text string) string { return Text(strings.Join(strings.Fields(text), " ")) }
