package sqltext

import "slices"

// A nested token knows how many parentheses are around it. Those count as outside themselves.
type nested struct {
	placed
	depth int
}

// nest returns the tokens of sql that are not blank, and the index of the one at an offset, or -1.
func nest(sql string, offset int) (all []nested, index int) {
	depth := 0
	for at, t := range tokens(sql) {
		if t.is(")", "]") {
			depth--
		}
		if !t.blank() {
			all = append(all, nested{placed{t, at, at + len(t.text)}, depth})
		}
		if t.is("(", "[") {
			depth++
		}
	}
	return all, slices.IndexFunc(all, func(p nested) bool { return p.start <= offset && offset < p.end })
}

// ReplaceType puts another type in the place of the one that is named at an offset, with its modifiers.
// It returns the name that it replaced, which is empty if no type stands there.
func ReplaceType(sql string, offset int, with string) (replaced, name string) {
	all, first := nest(sql, offset)
	if first < 1 || all[first].kind != word && all[first].kind != quotedName {
		return sql, ""
	}
	// A type follows a column's name, AS or a cast. A function's name does not.
	if before := all[first-1]; before.is("DEFAULT") || before.kind != word && before.kind != quotedName && !before.is("::") {
		return sql, ""
	}
	last := first
	for last+2 < len(all) && all[last+1].is(".") {
		last += 2
	}
	name = sql[all[first].start:all[last].end]
	if last+1 < len(all) && all[last+1].is("(") {
		last++
		for last+1 < len(all) && (!all[last].is(")") || all[last].depth > all[first].depth) {
			last++
		}
	}
	return sql[:all[first].start] + with + sql[all[last].end:], name
}

// DropClause removes from CREATE TABLE the default, generation or constraint that holds an offset.
// It returns what it removed, which is empty if the offset is in none.
func DropClause(sql string, offset int) (rest, clause string) {
	all, inside := nest(sql, offset)
	if inside < 0 || all[inside].depth < 1 {
		return sql, ""
	}
	bounds := func(p nested) bool { return p.depth < 1 || p.depth == 1 && p.is(",") }
	starts := func(p nested) bool { return p.depth == 1 && p.is("DEFAULT", "GENERATED", "CONSTRAINT", "CHECK") }
	first := inside
	for first > 0 && !starts(all[first]) && !bounds(all[first]) {
		first--
	}
	if !starts(all[first]) {
		return sql, ""
	}
	if first >= 2 && all[first-2].is("CONSTRAINT") {
		first -= 2
	}
	// A generated column is left empty, so it cannot keep its NOT NULL.
	ends := func(p nested) bool {
		return bounds(p) || starts(p) || p.depth == 1 && !all[first].is("GENERATED") && p.is("NOT", "PRIMARY", "UNIQUE", "REFERENCES")
	}
	last := inside
	for last+1 < len(all) && !ends(all[last+1]) {
		last++
	}
	from, to := all[first].start, all[last].end
	clause = sql[from:to]
	if first > 0 && all[first-1].is(",") {
		from = all[first-1].start
	}
	return sql[:from] + sql[to:], clause
}
