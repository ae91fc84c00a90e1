package sqltext

import "strings"

// value returns what a string literal stands for. It declines bit strings and
// strings with numeric escapes, whose meaning depends on the encoding.
func (t token) value() (value string, ok bool) {
	switch {
	case t.kind != literal || t.open:
		return "", false
	case t.text[0] == '$':
		tag := t.dollarTag()
		return t.text[len(tag) : len(t.text)-len(tag)], true
	case t.text[0] == '\'':
		return unquote(t.text[1:len(t.text)-1], false)
	case t.text[0]|0x20 == 'e':
		return unquote(t.text[2:len(t.text)-1], true)
	}
	return "", false
}

// withValue returns a literal that is quoted like t and stands for value.
func (t token) withValue(value string) string {
	if t.text[0] == '$' {
		return t.dollarTag() + value + t.dollarTag()
	}
	value = strings.ReplaceAll(value, "'", "''")
	if t.text[0] == '\'' {
		return "'" + value + "'"
	}
	return "E'" + strings.ReplaceAll(value, `\`, `\\`) + "'"
}

func (t token) dollarTag() string { return t.text[:span(t.text, 1, isAlphanumeric)+1] }

func unquote(s string, backslashes bool) (string, bool) {
	if !strings.ContainsAny(s, `'\`) {
		return s, true
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case strings.HasPrefix(s[i:], "''"):
			i++
		case c == '\'':
			i += continuation(s[i+1:])
			continue
		case c == '\\' && backslashes:
			i++
			c = s[i]
			if strings.IndexByte("01234567xuU", c) >= 0 {
				return "", false
			}
			if control := strings.IndexByte("bfnrt", c); control >= 0 {
				c = "\b\f\n\r\t"[control]
			}
		}
		out = append(out, c)
	}
	return string(out), true
}
