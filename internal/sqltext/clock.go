package sqltext

import "strings"

// maxBodies is how deep function bodies within function bodies are rewritten.
const maxBodies = 8

// RewriteClock turns the ways of asking the time that no function can override
// into function calls:
//
//   - CURRENT_TIMESTAMP, CURRENT_DATE, CURRENT_TIME, LOCALTIMESTAMP and LOCALTIME
//     become pg_catalog."current_timestamp"() and so on, with any precision as the argument;
//   - 'now', 'today', 'tomorrow' and 'yesterday' become expressions on those
//     functions, where the text itself casts them to a time type.
//
// Result columns keep their names. The bodies of DO blocks, functions and
// procedures in SQL or PL/pgSQL are rewritten too; strings for EXECUTE are not.
func RewriteClock(sql string) string { return rewriteClock(sql, 0) }

func rewriteClock(sql string, depth int) string {
	if depth > maxBodies || !mentionsClock(sql) {
		return sql
	}
	r := rewriter{editor: editor{source: sql}}
	for at, t := range tokens(sql) {
		if !t.blank() {
			r.tokens = append(r.tokens, placed{token: t, start: at, end: at + len(t.text)})
		}
	}
	bodies := r.bodies()
	for i, t := range r.tokens {
		switch {
		case t.is("current_timestamp", "current_date", "current_time", "localtimestamp", "localtime"):
			r.rewriteKeyword(i)
		case bodies[i]:
			r.rewriteBody(i, depth)
		case t.kind == literal:
			r.rewriteLiteral(i)
		}
	}
	return r.String()
}

// mentionsClock is a quick look that spares most statements the lexer.
func mentionsClock(sql string) bool {
	for i := range len(sql) {
		var found bool
		switch rest := sql[i:]; rest[0] | 0x20 {
		case 'c':
			found = startsWith(rest, "current_")
		case 'l':
			found = startsWith(rest, "localtime")
		case 'n':
			found = startsWith(rest, "now") && !startsWith(rest, "now(")
		case 't':
			found = startsWith(rest, "today") || startsWith(rest, "tomorrow")
		case 'y':
			found = startsWith(rest, "yesterday")
		}
		if found {
			return true
		}
	}
	return false
}

func startsWith(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

type placed struct {
	token
	start, end int
}

type rewriter struct {
	editor
	tokens []placed // without the blank ones
}

// at returns token i, or one of kind none.
func (r *rewriter) at(i int) placed {
	if i < 0 || i >= len(r.tokens) {
		return placed{}
	}
	return r.tokens[i]
}

// follows reports whether the tokens from i on are the given ones.
func (r *rewriter) follows(i int, texts ...string) bool {
	for offset, text := range texts {
		if !r.at(i + offset).is(text) {
			return false
		}
	}
	return true
}

func (r *rewriter) isPrecision(i int) bool {
	return r.at(i).is("(") && r.at(i+1).kind == number && r.at(i+2).is(")")
}

func (r *rewriter) rewriteKeyword(i int) {
	t := r.at(i)
	if r.at(i-1).is("as", ".") || r.endsColumn(i+1) && r.endsExpression(i-1) {
		return // a name
	}
	function := `pg_catalog."` + strings.ToLower(t.text) + `"`
	switch {
	case !r.at(i + 1).is("("):
		r.replace(t.start, t.end, function+"()")
	case r.isPrecision(i+1) && !t.is("current_date"):
		r.replace(t.start, t.end, function)
	}
	// What is left, such as CURRENT_TIMESTAMP(), is a syntax error and must stay one.
}

// endsColumn reports whether token i can come after a column label.
func (r *rewriter) endsColumn(i int) bool {
	return r.at(i).kind == none || r.at(i).is(",", ")", ";", "from", "into", "where", "group", "having", "window",
		"union", "intersect", "except", "order", "limit", "offset", "fetch", "for", "on", "returning", "with", "loop")
}

// endsExpression reports whether token i is the last of an expression, so that
// a word after it is a column label.
func (r *rewriter) endsExpression(i int) bool {
	t := r.at(i)
	switch {
	case t.is(")"):
		before := r.opener(i) - 1
		return !r.follows(before-1, "distinct", "on") && !r.at(before).is("operator")
	case t.kind == word:
		return r.at(i-1).is(".") || !r.leadsToExpression(i)
	}
	return t.is("]") || t.kind == quotedName || t.kind == literal || t.kind == number || t.kind == parameter
}

func (r *rewriter) leadsToExpression(i int) bool {
	return r.follows(i-2, "at", "time", "zone") || r.follows(i-1, "return", "next") ||
		r.at(i).is("select", "distinct", "all", "from", "join", "lateral", "on", "where", "by", "having", "returning",
			"and", "or", "not", "between", "symmetric", "asymmetric", "case", "when", "then", "else", "default",
			"using", "variadic", "return", "perform", "if", "elsif", "elseif", "while", "assert")
}

// opener returns the parenthesis that token i closes, or -1.
func (r *rewriter) opener(i int) int {
	for depth := 0; i >= 0; i-- {
		if r.at(i).is(")") {
			depth++
		} else if r.at(i).is("(") {
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return i
}
