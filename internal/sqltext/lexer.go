// Package sqltext reads and rewrites PostgreSQL text token by token, so that
// nothing inside a string, a quoted name or a comment is taken for SQL.
package sqltext

import "strings"

type kind uint8

const (
	none kind = iota // before the first token or after the last
	space
	comment
	word       // a keyword or an unquoted name
	quotedName // "name" or U&"name"
	literal    // a string, in any form of quoting
	number
	parameter // $1
	operator
	punctuation // "::", or any other single byte
)

type token struct {
	text string
	kind kind
	open bool // the input ended before the closing quote or the comment's end
}

func (t token) blank() bool { return t.kind == space || t.kind == comment }

// is reports whether t is one of the given keywords or punctuation marks.
func (t token) is(texts ...string) bool {
	if t.kind != word && t.kind != punctuation {
		return false
	}
	for _, text := range texts {
		if len(t.text) == len(text) && strings.EqualFold(t.text, text) {
			return true
		}
	}
	return false
}

// tokens yields the tokens of sql with their offsets. Together they are sql.
func tokens(sql string) func(yield func(int, token) bool) {
	return func(yield func(int, token) bool) {
		for at := 0; at < len(sql); {
			t := scan(sql[at:], false)
			if !yield(at, t) {
				return
			}
			at += len(t.text)
		}
	}
}

// scan returns the first token of s, which is not empty. With backslashes, plain
// strings have escapes, as when standard_conforming_strings is off.
func scan(s string, backslashes bool) token {
	c := s[0]
	switch {
	case isSpace(c):
		return token{kind: space, text: s[:span(s, 1, isSpace)]}
	case strings.HasPrefix(s, "--"):
		return token{kind: comment, text: s[:span(s, 2, isInLine)]}
	case strings.HasPrefix(s, "/*"):
		return scanComment(s)
	case c == '\'':
		return scanQuoted(s, 0, backslashes)
	case c == '"':
		return scanQuoted(s, 0, false)
	case c == '$':
		return scanDollar(s)
	case isLetter(c):
		return scanWord(s, backslashes)
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]):
		return scanNumber(s)
	case isOperator(c):
		return scanOperator(s)
	case strings.HasPrefix(s, "::"):
		return token{kind: punctuation, text: s[:2]}
	}
	return token{kind: punctuation, text: s[:1]}
}

func scanComment(s string) token {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return token{kind: comment, text: s[:i+1]}
			}
		}
	}
	return token{kind: comment, text: s, open: true}
}

// scanWord scans a word, or the string or name of which it is the prefix.
func scanWord(s string, backslashes bool) token {
	t := token{kind: word, text: s[:span(s, 1, isInWord)]}
	rest := s[len(t.text):]
	switch {
	case strings.HasPrefix(rest, "'") && t.is("e", "n", "b", "x"):
		return scanQuoted(s, 1, t.is("e") || t.is("n") && backslashes)
	case t.is("u") && (strings.HasPrefix(rest, "&'") || strings.HasPrefix(rest, `&"`)):
		return scanQuoted(s, 2, false)
	}
	return t
}

// scanQuoted scans a string or name whose opening quote is s[start].
func scanQuoted(s string, start int, backslashes bool) token {
	quote, kind := s[start], literal
	if quote == '"' {
		kind = quotedName
	}
	for i := start + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && backslashes:
			i++
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
		default:
			gap := continuation(s[i+1:])
			if gap == 0 || kind == quotedName {
				return token{kind: kind, text: s[:i+1]}
			}
			i += gap
		}
	}
	return token{kind: kind, text: s, open: true}
}

// continuation measures the gap up to and including the quote with which a
// string goes on in a later line. It is 0 if the string has ended.
func continuation(s string) int {
	i := span(s, 0, isSpace)
	for strings.HasPrefix(s[i:], "--") {
		i = span(s, span(s, i, isInLine), isSpace)
	}
	if strings.HasPrefix(s[i:], "'") && strings.ContainsAny(s[:i], "\r\n") {
		return i + 1
	}
	return 0
}

func scanDollar(s string) token {
	if end := span(s, 1, isDigit); end > 1 {
		return token{kind: parameter, text: s[:end]}
	}
	end := span(s, 1, isAlphanumeric)
	if !strings.HasPrefix(s[end:], "$") {
		return token{kind: punctuation, text: s[:1]}
	}
	tag := s[:end+1]
	length := strings.Index(s[len(tag):], tag)
	if length < 0 {
		return token{kind: literal, text: s, open: true}
	}
	return token{kind: literal, text: s[:length+2*len(tag)]}
}

func scanNumber(s string) token {
	end := span(s, 0, isAlphanumeric)
	if strings.HasPrefix(s[end:], ".") && !strings.HasPrefix(s[end:], "..") {
		end = span(s, end+1, isAlphanumeric)
	}
	if s[end-1]|0x20 == 'e' && end+1 < len(s) && (s[end] == '+' || s[end] == '-') && isDigit(s[end+1]) {
		end = span(s, end+1, isDigit)
	}
	return token{kind: number, text: s[:end]}
}

func scanOperator(s string) token {
	end := 1
	for end < len(s) && isOperator(s[end]) && !strings.HasPrefix(s[end:], "--") && !strings.HasPrefix(s[end:], "/*") {
		end++
	}
	return token{kind: operator, text: s[:end]}
}

// span returns the offset of the first byte, at or after from, that does not match.
func span(s string, from int, matches func(byte) bool) int {
	for from < len(s) && matches(s[from]) {
		from++
	}
	return from
}

func isSpace(c byte) bool        { return c == ' ' || '\t' <= c && c <= '\r' }
func isInLine(c byte) bool       { return c != '\n' && c != '\r' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isInWord(c byte) bool       { return isAlphanumeric(c) || c == '$' }
func isOperator(c byte) bool     { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }
