package grants

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file reads SQL as text, and only ever to keep a grant: what it finds is unsure, never used.

// runsText matches the functions in C that run a query which they are given.
var runsText = regexp.MustCompile(`(?i)\b((query|table|schema|database)_to_xml\w*|ts_stat|ts_rewrite|crosstab\d?|connectby)\s*\(`)

// keywordsOf has, for each write, the words of which code needs one to use it.
var keywordsOf = map[string][]string{
	"insert": {"INSERT", "COPY"},
	"update": {"UPDATE", "SHARE", "LOCK"},
	"delete": {"DELETE", "LOCK"},
}

// follow reads the body of a routine that runs with the agent's grants.
func (n *needs) follow(routine *object) {
	if n.followed[routine.OID] || routine.Body == "" {
		return
	}
	n.followed[routine.OID] = true
	code := "routine " + readable(routine.Name)
	if routine.Language != "sql" && routine.Language != "plpgsql" {
		n.suspectAll(code, "")
		return
	}
	n.addText(code, routine.Body)
}

// followLinks reads the triggers and the like that a write sets off.
func (n *needs) followLinks(write right) {
	for _, oid := range n.links[write] {
		if routine := n.objects[oid]; routine != nil {
			n.suspect(routine, "a trigger or constraint of "+readable(n.nameOf(write.oid)), nil)
		}
	}
}

// addText suspects all that a piece of code names.
func (n *needs) addText(code, sql string) {
	words := strings.FieldsFunc(strings.ToUpper(sql), endsWord)
	if slices.Contains(words, "EXECUTE") || runsText.MatchString(sql) {
		n.suspectAll(code, "")
		return
	}
	var writes []string
	for _, write := range []string{"insert", "update", "delete"} {
		if slices.ContainsFunc(keywordsOf[write], func(keyword string) bool { return slices.Contains(words, keyword) }) {
			writes = append(writes, write)
		}
	}
	for _, o := range n.named(sql) {
		n.suspect(o, code, writes)
	}
}

// suspect marks an object, and all that it leads to, as perhaps used by some code that makes these writes.
func (n *needs) suspect(o *object, code string, writes []string) {
	n.mark(right{o.Schema, "usage"}, code)
	switch o.Sort {
	case "routine":
		n.mark(right{o.OID, "execute"}, code)
		n.follow(o)
	case "table":
		isNew := n.mark(right{o.OID, "select"}, code)
		for _, write := range writes {
			if n.mark(right{o.OID, write}, code) {
				isNew = true
				n.followLinks(right{o.OID, write})
			}
		}
		for _, oid := range n.links[right{o.OID, ""}] {
			if linked := n.objects[oid]; linked != nil && isNew {
				n.suspect(linked, code, writes)
			}
		}
	default:
		n.mark(right{o.OID, "usage"}, code)
	}
}

// suspectAll marks every grant, or those on one sort of object.
func (n *needs) suspectAll(code, sort string) {
	for _, r := range n.rights {
		if o := n.objects[r.oid]; sort == "" || o != nil && o.Sort == sort {
			n.mark(r, code)
		}
	}
}

func (n *needs) mark(r right, code string) (isNew bool) {
	before := n.unsure[r]
	n.unsure[r] = cmp.Or(before, code)
	return before == ""
}

// named lists the objects, of any schema, whose names are in a text: in its strings and comments too.
func (c *catalog) named(sql string) (objects []*object) {
	sql = strings.ToLower(sql)
	names := strings.FieldsFunc(sql, endsWord)
	for _, name := range c.oddNames {
		if strings.Contains(sql, strings.ReplaceAll(name, `"`, `""`)) {
			names = append(names, name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		objects = append(objects, c.byName[name]...)
	}
	return objects
}

func (c *catalog) nameOf(oid uint32) string {
	if o := c.objects[oid]; o != nil {
		return o.Name
	}
	return "a table"
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
