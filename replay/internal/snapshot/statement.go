package snapshot

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/sqltext"
)

const (
	identifier    = `(?:"(?:[^"]|"")*"|[\w$]+)`
	qualifiedName = identifier + `(?:\.` + identifier + `)*`
)

// A statement is one step of a script, with the means to tell what it does.
type statement struct {
	sqltext.Statement
	// words are its tokens, unquoted ones in upper case, without OR REPLACE and the semicolon.
	words []string
}

func newStatement(s sqltext.Statement) statement {
	words := sqltext.Words(s.SQL, 1)
	if !slices.Equal(words, []string{"INSERT"}) { // of which there can be millions
		words = sqltext.Words(sqltext.TrimStatement(s.SQL), math.MaxInt)
	}
	if len(words) > 3 && words[1] == "OR" && words[2] == "REPLACE" {
		words = slices.Delete(words, 1, 3)
	}
	return statement{s, words}
}

// is tells whether the statement starts with one of the phrases.
func (s statement) is(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return s.saysAt(0, phrase) })
}

func (s statement) saysAt(position int, phrase string) bool {
	for word := range strings.SplitSeq(phrase, " ") {
		if position >= len(s.words) || s.words[position] != word {
			return false
		}
		position++
	}
	return true
}

// after returns the words that follow a phrase's first occurrence.
func (s statement) after(phrase string) []string {
	for position := range s.words {
		if s.saysAt(position, phrase) {
			return s.words[position+strings.Count(phrase, " ")+1:]
		}
	}
	return nil
}

func (s statement) has(phrase string) bool { return s.after(phrase) != nil }

// nameAfter returns the name that follows a phrase, unquoted, with any schema.
func (s statement) nameAfter(phrase string) string { return strings.Join(s.partsAfter(phrase), ".") }

func (s statement) partsAfter(phrase string) []string {
	words := s.after(phrase)
	if len(words) > 3 && words[0] == "IF" && words[1] == "NOT" {
		words = words[3:]
	}
	var parts []string
	for i := 0; i < len(words) && (i == 0 || words[i-1] == "."); i += 2 {
		parts = append(parts, unquote(words[i]))
	}
	return parts
}

func unquote(word string) string {
	if len(word) >= 2 && (word[0] == '"' || word[0] == '\'') {
		mark := word[:1]
		return strings.ReplaceAll(word[1:len(word)-1], mark+mark, mark)
	}
	return strings.ToLower(word)
}

var (
	administers = regexp.MustCompile(`(?i)\bcreate\s+(role|user|extension)\b`)
	program     = regexp.MustCompile(`(?i)\bprogram\b`)
)

// needsSuperuser is true of what only defines things. What runs code or loads
// rows does so as an ordinary role, to whom the server denies programs and files.
func (s statement) needsSuperuser() bool {
	switch {
	case s.is("DO"):
		return administers.MatchString(s.SQL) && !program.MatchString(s.SQL)
	case s.is("CREATE TABLE", "CREATE TEMP", "CREATE TEMPORARY", "CREATE UNLOGGED", "CREATE MATERIALIZED"):
		return !s.has("SELECT") && !s.has("AS VALUES") || s.has("WITH NO DATA")
	default:
		return s.is("CREATE", "ALTER", "DROP", "GRANT", "REVOKE", "COMMENT", "SET", "RESET")
	}
}

// excerpt is enough of a statement to find it by.
func excerpt(sql string) string {
	const most = 100
	line, _, _ := strings.Cut(sql, "\n")
	if runes := []rune(line); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return strings.TrimRight(line, " (;\r")
}

// subject returns the parts of the name of what a statement makes or changes. For an index, a trigger or a policy that is its table.
func (s statement) subject() []string {
	phrases := []string{"TABLE ONLY", "TABLE", "VIEW", "FUNCTION", "PROCEDURE", "DOMAIN", "TYPE", "SEQUENCE", "COPY", "INSERT INTO", "SELECT"}
	if s.is("CREATE INDEX", "CREATE UNIQUE", "CREATE TRIGGER", "CREATE CONSTRAINT", "CREATE POLICY") {
		return s.partsAfter("ON")
	}
	for position := range min(3, len(s.words)) {
		for _, phrase := range phrases {
			if s.saysAt(position, phrase) {
				return s.partsAfter(phrase)
			}
		}
	}
	return nil
}
