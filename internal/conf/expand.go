package conf

import (
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

var (
	// reference matches the escape $${, or a ${ with all that follows it up to the brace or the line's end.
	reference    = regexp.MustCompile(`\$\$\{|\$\{[^}\n]*\}?`)
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// Expand replaces each ${NAME} in text with what lookup gives; a name that it
// lacks is an error. $${ stands for ${ itself. Any other $, such as SQL's $1 and
// $$, stays, and values are not expanded again.
func Expand(text string, lookup func(string) (string, bool)) (string, error) {
	var first error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		value, err := resolve(match, lookup)
		if first == nil {
			first = err
		}
		return value
	})
	if first != nil {
		return "", first
	}
	return expanded, nil
}

func resolve(match string, lookup func(string) (string, bool)) (string, error) {
	if match == "$${" {
		return "${", nil
	}
	name, closed := strings.CutSuffix(match[len("${"):], "}")
	if !closed || !variableName.MatchString(name) {
		// The text is not quoted: it may be part of a password.
		return "", usererr.New("a ${ starts no variable").
			Fix("Write ${NAME}, with only letters, digits and _ and no default, or $${ for the two characters themselves")
	}
	value, ok := lookup(name)
	if !ok {
		return "", usererr.New("the variable %s is not set", name).Fix("Set it (export %s=…), or write $${%s} for the text itself", name, name)
	}
	return value, nil
}
