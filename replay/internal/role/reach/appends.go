package reach

import (
	"regexp"
	"slices"
	"strings"
)

// insert captures the table's name and the list of columns.
var insert = regexp.MustCompile(`\binsert\s+into\s+(?:"?\w+"?\.)?"?(\w+)"?\s*\((\s*"?\w+"?\s*(?:,\s*"?\w+"?\s*)*)\)`)

// withoutAppends takes out of a function's body the names of the logs that it only adds to, as an audit trigger does.
func (g *graph) withoutAppends(code string) string {
	return insert.ReplaceAllStringFunc(strings.ToLower(code), func(statement string) string {
		parts := insert.FindStringSubmatch(statement)
		seen := map[*object]bool{}
		for _, o := range g.byWord[parts[1]] {
			if !g.appendable(o, words(parts[2]), seen) {
				return statement
			}
		}
		return " "
	})
}

// appendable reports whether an insert of these columns ends the same way whatever rows the table has.
func (g *graph) appendable(o *object, columns []string, seen map[*object]bool) bool {
	if seen[o] {
		return true
	}
	seen[o] = true
	if o == nil || o.Table == "" || strings.TrimSpace(o.Code+o.Policies) != "" || len(o.Parents) > 0 {
		return false
	}
	leftToDefault := func(serial string) bool { return !slices.Contains(columns, strings.ToLower(serial)) }
	for _, serials := range o.Serials {
		if !slices.ContainsFunc(serials, leftToDefault) {
			return false
		}
	}
	return !slices.ContainsFunc(o.Kin, func(oid uint32) bool { return !g.appendable(g.byOID[oid], columns, seen) })
}
