package rewind

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
)

// An undo is the statement that takes back all changes of one shape.
type undo struct {
	table *catalog.Table
	op    op
	key   []string
	old   []string
	sql   string
}

// shape is equal for changes that the same statement takes back.
func (c *change) shape() string {
	return fmt.Sprintf("%d %s %q %q", c.table.OID, c.op, names(c.key), names(c.old))
}

// undo returns the statement, whose parameters are [change.parameters], and the
// columns of a restored row whose values it has to make up.
func (c *change) undo() (u undo, madeUp []string) {
	u = undo{table: c.table, op: c.op, key: names(c.key), old: names(c.old)}
	table, old := c.table, u.old
	sameKey := catalog.Each(u.key, "t.%[1]s = k.%[1]s", " and ")
	switch c.op {
	case inserted:
		u.sql = fmt.Sprintf("delete from %s t using %s where %s", table.SQL(), table.Record(1, "k", u.key), sameKey)
	case updated:
		u.sql = fmt.Sprintf("update %s t set %s from %s, %s where %s", table.SQL(),
			catalog.Each(old, "%[1]s = o.%[1]s", ", "), table.Record(1, "k", u.key), table.Record(2, "o", old), sameKey)
	case deleted:
		values := []string{"o.*"}
		for _, column := range table.Columns {
			if !slices.Contains(old, column.Name) && needsValue(column) {
				madeUp = append(madeUp, column.Name)
				values = append(values, emptyValue(column))
			}
		}
		u.sql = fmt.Sprintf("insert into %s (%s) overriding system value select %s from %s", table.SQL(),
			catalog.Each(slices.Concat(old, madeUp), "%s", ", "), strings.Join(values, ", "), table.Record(1, "o", old))
	}
	return u, madeUp
}

func (c *change) parameters() []recorder.Fields {
	switch c.op {
	case inserted:
		return []recorder.Fields{c.key}
	case updated:
		return []recorder.Fields{c.key, c.old}
	}
	return []recorder.Fields{c.old}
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
	case column.Category == "A", column.BaseType == pgtype.JSONOID, column.BaseType == pgtype.JSONBOID:
		literal = "{}"
	case column.BaseType == pgtype.UUIDOID:
		literal = strings.Repeat("0", 32)
	}
	return "'" + literal + "'::" + column.Type
}

func names(fields recorder.Fields) []string { return slices.Sorted(maps.Keys(fields)) }
