package sqltext

import "strings"

// Words returns the first n tokens of sql that are not comments, with unquoted
// words in upper case. It returns fewer if sql is shorter.
func Words(sql string, n int) []string {
	var words []string
	for _, t := range tokens(sql) {
		switch {
		case len(words) >= n:
			return words
		case t.kind == word:
			words = append(words, strings.ToUpper(t.text))
		case !t.blank():
			words = append(words, t.text)
		}
	}
	return words
}

// TrimStatement drops trailing semicolons, space and comments, so that a query
// can be wrapped in parentheses. A comment that never ends is left for Postgres to report.
func TrimStatement(sql string) string {
	end := 0
	for at, t := range tokens(sql) {
		if t.open || !t.blank() && !t.is(";") {
			end = at + len(t.text)
		}
	}
	return sql[:end]
}

// Split returns the statements of a query string, without their semicolons.
// Like Postgres, it leaves out those that are empty or only a comment.
func Split(sql string) []string {
	var statements []string
	var nesting nesting
	start, empty := 0, true
	for at, t := range tokens(sql) {
		if t.blank() {
			continue
		}
		if !nesting.ends(t) {
			empty = false
			continue
		}
		if !empty {
			statements = append(statements, strings.TrimSpace(sql[start:at]))
		}
		start, empty = at+1, true
	}
	if !empty {
		statements = append(statements, strings.TrimSpace(sql[start:]))
	}
	return statements
}

// nesting tells the semicolon that ends a statement from those inside one.
type nesting struct {
	first, previous token
	parentheses     int
	blocks          int  // BEGIN ATOMIC, and each CASE within it
	fromStdin       bool // the statement is COPY … FROM STDIN
}

// ends takes the next token that is not blank, and reports whether it ends the statement.
func (n *nesting) ends(t token) bool {
	if n.first.kind == none {
		n.first = t
	}
	switch {
	case t.is("("):
		n.parentheses++
	case t.is(")"):
		n.parentheses = max(0, n.parentheses-1)
	case n.parentheses > 0:
	case t.is(";") && n.blocks == 0:
		*n = nesting{}
		return true
	case n.previous.is(".", "as"): // a name, even if it is spelled like a keyword
	case t.is("atomic") && n.previous.is("begin") && n.first.is("create"), t.is("case") && n.blocks > 0:
		n.blocks++
	case t.is("end") && n.blocks > 0:
		n.blocks--
	case t.is("stdin") && n.previous.is("from") && n.first.is("copy"):
		n.fromStdin = true
	}
	n.previous = t
	return false
}
