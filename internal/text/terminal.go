package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable spells out every character that could move the cursor, start an escape
// sequence or reorder a line. PrintableLine feeds and tabs stay.
func Printable(text string) string {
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

// PrintableLine is [Printable] on one line, so that the text cannot pass for a line of ours.
func PrintableLine(text string) string { return Printable(strings.Join(strings.Fields(text), " ")) }
