package rewind

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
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
	return "", fmt.Errorf("op is %q, which is not an insert, update or delete.\n"+
		"Translate it with a case expression, or leave such rows out with a where clause", spelling)
}

// A change is one audit row.
type change struct {
	table    *catalog.Table
	op       op
	key, old recorder.Fields
}

// parseKey reads a JSON object, or a bare value for a primary key of one column.
func parseKey(table *catalog.Table, raw []byte) (recorder.Fields, error) {
	const remedy = ".\nBuild the key with jsonb_build_object('id', …) from a unique key of the table"
	key, err := parseObject(raw)
	if primary := table.PrimaryKey(); err != nil && len(primary) == 1 {
		key, err = nil, nil
		if err := json.Unmarshal(fmt.Appendf(nil, `{"value": %s}`, raw), &key); err != nil {
			return nil, err
		}
		key = recorder.Fields{primary[0]: key["value"]}
	}
	if err != nil || len(key) == 0 {
		return nil, errors.New("key is not a JSON object of columns" + remedy)
	}
	for _, name := range slices.Sorted(maps.Keys(key)) {
		if table.Column(name) == nil {
			return nil, fmt.Errorf("key: %w%s", table.NoColumn(name), remedy)
		}
		if key[name] == nil {
			return nil, fmt.Errorf("key has null for %q%s", name, remedy)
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

// fitOld keeps the old values that can be written back, and returns the names that are not columns.
func (c *change) fitOld() (unknown []string) {
	for name, value := range c.old {
		column := c.table.Column(name)
		switch {
		case column == nil:
			unknown = append(unknown, name)
			delete(c.old, name)
		case column.Generated, column.AlwaysIdentity && c.op == updated:
			delete(c.old, name)
		case column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID:
			c.old[name] = unwrapJSON(value)
		case column.BaseType == pgtype.TimestampOID:
			c.old[name] = inUTC(value)
		}
	}
	return unknown
}

// inUTC applies a time's offset, which Postgres would drop for a column with no zone.
// Rails keeps UTC in such columns, and writes local time in its JSON.
func inUTC(value any) any {
	text, _ := value.(string)
	if moment, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return moment.UTC().Format(time.RFC3339Nano)
	}
	return value
}

// unwrapJSON undoes the quoting of audit tables that keep every value as text.
func unwrapJSON(value any) any {
	text, ok := value.(string)
	if ok && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return value
}
