package sqltext

import (
	"regexp"
	"strings"
)

var valueList = regexp.MustCompile(`\?( , \?)+`)

// Shape spells a statement without its values, comments, spacing and case, so that two runs of it read the same.
func Shape(sql string) string {
	var parts []string
	for _, t := range tokens(sql) {
		switch {
		case t.kind == literal, t.kind == number, t.kind == parameter:
			parts = append(parts, "?")
		case t.kind == word:
			parts = append(parts, strings.ToLower(t.text))
		case !t.blank() && !t.is(";"):
			parts = append(parts, t.text)
		}
	}
	return valueList.ReplaceAllString(strings.Join(parts, " "), "?")
}
