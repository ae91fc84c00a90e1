package sqltext

import "strings"

// ReplaceNamed replaces each @name outside strings and comments with the text
// that replace gives for it, and leaves it if ok is false. The operators that
// end in an at sign (<@, @@ and ^@) are never the start of a name.
func ReplaceNamed(sql string, replace func(name string) (text string, ok bool)) string {
	out := editor{source: sql}
	var previous token
	for at, t := range tokens(sql) {
		if t.kind == word && endsInSigil(previous) {
			if text, ok := replace(t.text); ok {
				out.replace(at-1, at+len(t.text), text)
			}
		}
		previous = t
	}
	return out.String()
}

func endsInSigil(t token) bool {
	before, found := strings.CutSuffix(t.text, "@")
	return t.kind == operator && found && strings.TrimRight(before, "<@^") == before
}
