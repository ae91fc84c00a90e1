package sqltext

import (
	"strconv"
	"strings"
)

// A Value is a literal, or else the parameter of some number, in a statement.
type Value struct {
	Text      string
	Parameter int
	// Column is the name that it is compared with or assigned to, where that is plain to see.
	Column string
}

// Values lists a statement's values, apart from those of LIMIT and OFFSET.
func Values(sql string) (values []Value) {
	var name string
	var previous token
	compared := false
	for _, t := range tokens(sql) {
		switch {
		case t.blank():
			continue
		case t.kind == literal || t.kind == number || t.kind == parameter:
			if v := valueOf(t); !previous.is("limit", "offset") {
				if compared {
					v.Column = name
				}
				values = append(values, v)
			}
		case t.is("in") || t.kind == operator && t.text == "=":
			compared = true
		case t.kind == operator:
			name = ""
		case t.is("any", "array") || previous.is("::"):
		case t.kind == word:
			name, compared = strings.ToLower(t.text), false
		case t.kind == quotedName:
			name, compared = strings.Trim(t.text, `"`), false
		}
		previous = t
	}
	return values
}

func valueOf(t token) Value {
	if t.kind == parameter {
		n, _ := strconv.Atoi(t.text[1:]) // one that is out of range has no value
		return Value{Parameter: n}
	}
	if _, inside, quoted := strings.Cut(t.text, "'"); quoted {
		return Value{Text: strings.ReplaceAll(strings.TrimSuffix(inside, "'"), "''", "'")}
	}
	return Value{Text: t.text}
}
