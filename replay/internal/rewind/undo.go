package rewind

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// An undo is the statement that takes back all changes of one shape. It has no SQL if there is nothing to write.
type undo struct {
	table *catalog.Table
	op    op
	key   []string
	old   []string
	whole bool
	// sql takes the key, the old values, or for an update both.
	sql string
	// sameSQL asks whether the row holds the old values already, where that would be a flaw in the trail.
	sameSQL string
}

// shape is equal for changes that the same statement takes back.
func (c *change) shape() string {
	return fmt.Sprintf("%d %s %q %q %t %t", c.table.OID, c.op, names(c.key), names(c.old), c.paperTrail, len(c.after) > 0)
}

// undo returns the statement, and the columns of a restored row whose values it has to make up.
func (c *change) undo() (u undo, madeUp []string) {
	u = undo{table: c.table, op: c.op, key: names(c.key), old: names(c.old), whole: c.whole()}
	table := c.table
	switch {
	case c.op == inserted:
		u.sql = fmt.Sprintf("delete from %s t using %s where %s", table.SQL(), table.Record(1, "k", u.key), sameKey(u.key))
	case c.op == updated && len(u.old) > 0:
		u.sql, u.sameSQL = c.updateSQL(u.key, u.old)
	case c.op == deleted:
		var columns, values []string
		for _, column := range table.Columns {
			if slices.Contains(u.old, column.Name) {
				columns, values = append(columns, column.Name), append(values, oldValue(&column))
			} else if needsValue(column) {
				columns, values = append(columns, column.Name), append(values, emptyValue(column))
				madeUp = append(madeUp, column.Name)
			} else if slices.Contains(kinds.CreatedNames, column.Name) || slices.Contains(kinds.TouchNames, column.Name) {
				madeUp = append(madeUp, column.Name)
			}
		}
		u.sql = fmt.Sprintf("insert into %s (%s) overriding system value select %s from %s", table.SQL(),
			catalog.Each(columns, "%s", ", "), strings.Join(values, ", "), oldRecord(table, 1, u.old))
	}
	return u, madeUp
}

func (c *change) updateSQL(key, old []string) (update, same string) {
	var assignments, tests []string
	for _, name := range old {
		column, quoted := c.table.Column(name), catalog.Quote(name)
		value := oldValue(column)
		if c.paperTrail && column.IsTimestamp() { // Rails' JSON cuts a time to milliseconds
			value = fmt.Sprintf("case when date_trunc('milliseconds', t.%[1]s) = o.%[1]s then t.%[1]s else o.%[1]s end", quoted)
		}
		assignments = append(assignments, quoted+" = "+value)
		tests = append(tests, fmt.Sprintf("to_jsonb(t.%s) is not distinct from to_jsonb(%s)", quoted, value))
	}
	from := fmt.Sprintf("%s, %s where %s", c.table.Record(1, "k", key), oldRecord(c.table, 2, old), sameKey(key))
	if c.paperTrail && len(c.after) == 0 && c.whole() {
		same = fmt.Sprintf("select exists (select from %s t, %s and %s)", c.table.SQL(), from, strings.Join(tests, " and "))
	}
	return fmt.Sprintf("update %s t set %s from %s", c.table.SQL(), strings.Join(assignments, ", "), from), same
}

func sameKey(key []string) string { return catalog.Each(key, "t.%[1]s = k.%[1]s", " and ") }

// rowByKey is the FROM and WHERE that find the row t by the key in $1.
func rowByKey(table *catalog.Table, key []string) string {
	return fmt.Sprintf("from %s t, %s where %s", table.SQL(), table.Record(1, "k", key), sameKey(key))
}

// oldRecord reads old values as the row o. JSON comes as text, which keeps a JSON null apart from SQL's.
func oldRecord(table *catalog.Table, parameter int, old []string) string {
	asRead := catalog.Table{Columns: slices.Clone(table.Columns)}
	for i, column := range asRead.Columns {
		if isJSON(&column) {
			asRead.Columns[i].Type = "text"
		}
	}
	return asRead.Record(parameter, "o", old)
}

func oldValue(column *catalog.Column) string {
	if isJSON(column) {
		return "o." + catalog.Quote(column.Name) + "::" + column.Type
	}
	return "o." + catalog.Quote(column.Name)
}

// needsValue is also true for a time that has a default: it would be the
// present, and rewind.created would hide the restored row again.
func needsValue(column catalog.Column) bool {
	if column.Generated {
		return false
	}
	if column.HasDefault {
		return column.Category == "D"
	}
	return column.NotNull
}

func emptyValue(column catalog.Column) string {
	literal := ""
	switch {
	case column.Category == "E":
		return "enum_first(null::" + column.Type + ")"
	case column.Category == "N", column.Category == "B", column.Category == "T":
		literal = "0"
	case column.Category == "D":
		literal = "1970-01-01 00:00:00+00"
	case column.Category == "A", isJSON(&column):
		literal = "{}"
	case column.BaseType == pgtype.UUIDOID:
		literal = strings.Repeat("0", 32)
	}
	return "'" + literal + "'::" + column.Type
}

func names(fields recorder.Fields) []string { return slices.Sorted(maps.Keys(fields)) }
