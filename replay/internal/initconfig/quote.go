package initconfig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	plainIdentifier = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	plainScalar     = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.]*$`)
)

// identifier quotes a name for SQL only where it must, since people will read and edit the result.
func (s *schema) identifier(name string) string {
	if plainIdentifier.MatchString(name) && !slices.Contains(s.keywords, name) {
		return name
	}
	return quoted(name, `"`)
}

func literal(text string) string { return quoted(text, "'") }

// quoted keeps text on one line of printable characters, so that it cannot end a block of YAML.
func quoted(text, quote string) string {
	text = strings.ReplaceAll(text, quote, quote+quote)
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return quote + text + quote
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && r != '\\' {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\+%06X`, r)
		}
	}
	return "U&" + quote + escaped.String() + quote
}

// noVariables keeps the config from reading ${ as the start of a variable.
func noVariables(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// key is text as a YAML key, in which variables are not read. Go's escapes are YAML's too.
func key(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

func scalar(text string) string { return key(noVariables(text)) }

func list(items []string) string {
	scalars := make([]string, len(items))
	for i, item := range items {
		scalars[i] = scalar(item)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

// block is SQL as a YAML block at an indentation.
func block(indent int, sql string) string {
	return strings.ReplaceAll("|\n"+noVariables(strings.TrimSpace(sql)), "\n", "\n"+strings.Repeat(" ", indent))
}
