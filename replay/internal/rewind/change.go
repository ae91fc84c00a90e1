package rewind

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// An op is what an audit row says was done.
type op string

const (
	inserted op = "insert"
	updated  op = "update"
	deleted  op = "delete"
)

func parseOp(spelling string) (op, error) {
	switch strings.ToLower(strings.TrimSpace(spelling)) {
	case "i", "c", "+", "insert", "inserted", "create", "created", "add", "added":
		return inserted, nil
	case "u", "~", "update", "updated", "change", "changed", "modify", "modified", "edit", "edited":
		return updated, nil
	case "d", "-", "delete", "deleted", "destroy", "destroyed", "remove", "removed":
		return deleted, nil
	}
	return "", usererr.New("op is %q, which is not an insert, update or delete", spelling).
		Fix("Translate it with a case expression, or leave such rows out with a where clause")
}

// A change is an audit row that has been read.
type change struct {
	auditRow
	table *catalog.Table
	op    op
	// after holds new values, where the trail has them.
	key, old, after recorder.Fields
	// paperTrail is set for that library's trail, whose old row is not always the old one.
	paperTrail bool
	// stored is the change as a backup or a recording gave it, and nil for an audit row.
	stored *past.Change
	kept   bool
}

// parseChange returns as much of the change as it could read, even with an error.
func parseChange(table *catalog.Table, row auditRow) (*change, error) {
	c := &change{auditRow: row, table: table}
	var opErr, keyErr, err error
	c.op, opErr = parseOp(row.Op)
	c.key, keyErr = parseKey(table, row.Key)
	if err := cmp.Or(opErr, keyErr); err != nil {
		return c, err
	}
	if c.op != inserted {
		if c.old, err = parseObject(row.Old); err != nil {
			return c, usererr.New("old is neither JSON nor YAML of a row: %w", err).Fix("Return an object of columns and their old values")
		}
	}
	if row.Pairs && c.op == updated {
		if c.old, c.after, err = splitPairs(c.old); err != nil {
			return c, err
		}
	}
	c.applyDiff()
	if c.old == nil && c.op != inserted {
		return c, usererr.New("old is null, so the trail does not say what the row held").Fix("Return the old values, or leave that change out")
	}
	return c, nil
}

// rowName spells the key for people, and alike for 7 and "7".
func (c *change) rowName() string { return rowName(c.key) }

func rowName(key recorder.Fields) string {
	var parts []string
	for _, name := range names(key) {
		parts = append(parts, fmt.Sprintf("%s = %v", name, key[name]))
	}
	return strings.Join(parts, ", ")
}

// whole reports whether the old values cover every column that can be written.
func (c *change) whole() bool {
	return !slices.ContainsFunc(c.table.Columns, func(column catalog.Column) bool {
		_, given := c.old[column.Name]
		return !given && !column.Generated && !column.AlwaysIdentity
	})
}

// parseKey reads a JSON object, or a bare value for a primary key of one column.
func parseKey(table *catalog.Table, raw []byte) (recorder.Fields, error) {
	const remedy = "Build the key with jsonb_build_object('id', …) from a unique key of the table"
	key, err := parseObject(raw)
	if primary := table.PrimaryKey(); err != nil && len(primary) == 1 {
		key, err = nil, nil
		if err := json.Unmarshal(fmt.Appendf(nil, `{"value": %s}`, raw), &key); err != nil {
			return nil, err
		}
		key = recorder.Fields{primary[0]: key["value"]}
	}
	if err != nil || len(key) == 0 {
		return nil, usererr.New("key is not a JSON object of columns").Fix(remedy)
	}
	for _, name := range slices.Sorted(maps.Keys(key)) {
		if table.Column(name) == nil {
			return nil, usererr.New("key: %w", table.NoColumn(name)).Fix(remedy)
		}
		if key[name] == nil {
			return nil, usererr.New("key has null for %q", name).Fix(remedy)
		}
	}
	return key, nil
}

// parseObject reads to_jsonb of a column: an object, or a string that holds one in JSON or YAML.
// It returns nil for null.
func parseObject(raw []byte) (recorder.Fields, error) {
	var text string
	quoted := len(raw) > 0 && raw[0] == '"'
	if quoted {
		if err := json.Unmarshal(raw, &text); err != nil {
			return nil, err
		}
		raw = []byte(text)
	}
	switch string(raw) {
	case "", "null":
		return nil, nil
	case "[]": // how PHP writes an empty object
		return recorder.Fields{}, nil
	}
	var fields recorder.Fields
	err := json.Unmarshal(raw, &fields)
	if err != nil && quoted {
		return parseYAML(text)
	}
	return fields, err
}
