package rewind

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A loss says why the trail cannot give a value back.
type loss string

func (l loss) Error() string { return string(l) }

// fit turns the old values into what their columns held, and drops those that cannot be known.
func (r *auditReader) fit(ctx context.Context, c *change) error {
	fitted := map[string]any{}
	for _, name := range names(c.old) {
		column := c.table.Column(name)
		if column == nil {
			r.warn("rewind.changes: old values name %s.%s, which is no column today. They are left out.", c.table.Name(), name)
			if !c.whole() { // it may live on under another name
				r.markInexact(c.table)
			}
			continue
		}
		if column.Generated || column.AlwaysIdentity && c.op == updated {
			continue
		}
		value, err := r.restore(ctx, c, column)
		if reason, lost := errors.AsType[loss](err); lost {
			r.noteLost(c.table, name, string(reason))
		} else if err != nil {
			return err
		} else {
			fitted[name] = value
		}
	}
	c.old = fitted
	return nil
}

func (r *auditReader) restore(ctx context.Context, c *change, column *catalog.Column) (any, error) {
	if err := r.checkWithheld(ctx, c, column); err != nil {
		return nil, err
	}
	value := c.old[column.Name]
	switch {
	case isJSON(column):
		return c.jsonText(column, value)
	case isLabel(column, value):
		return r.numberOf(ctx, c, column)
	case column.Category == "S" && isStructure(value):
		return r.serialize(ctx, c, column)
	}
	switch value := value.(type) {
	case string:
		return c.fromText(column, value)
	case []byte:
		if column.BaseType != pgtype.ByteaOID && utf8.Valid(value) {
			return string(value), nil
		}
		return `\x` + hex.EncodeToString(value), nil
	case map[string]any:
		if isHstore(column) {
			return hstoreText(value), nil
		}
	case rubyRange:
		return value.String(), nil
	}
	return value, nil
}

// fromText reads the ways in which Ruby and Python print what Postgres spells otherwise.
func (c *change) fromText(column *catalog.Column, text string) (any, error) {
	switch {
	case column.BaseType == pgtype.TimestampOID:
		return inUTC(text, time.RFC3339Nano), nil
	case column.BaseType == pgtype.TimeOID:
		return inUTC(text, "15:04:05.999999"), nil
	case column.BaseType == pgtype.ByteaOID && !strings.HasPrefix(text, `\x`):
		if !c.paperTrail {
			return nil, loss("the trail does not hold their bytes")
		}
		return `\x` + hex.EncodeToString([]byte(text)), nil
	case column.BaseType == pgtype.CIDROID && !strings.Contains(text, "/"):
		return nil, loss("the trail leaves out the length of a network's prefix")
	case column.Category == "A":
		if list, ok := parsePython(text).([]any); ok {
			return list, nil
		}
	case column.Category == "R" && !strings.Contains(text, ","):
		if begin, end, ok := strings.Cut(text, ".."); ok {
			return rubyRange{begin, strings.TrimPrefix(end, "."), strings.HasPrefix(end, ".")}.String(), nil
		}
	case isHstore(column):
		if pairs, ok := parsePython(text).(map[string]any); ok {
			return hstoreText(pairs), nil
		}
	}
	return text, nil
}

// inUTC applies a time's offset, which Postgres would drop for a column with no zone.
// Rails keeps UTC in such columns, and writes local time in its trails.
func inUTC(text, format string) string {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05.999999999 Z07:00"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC().Format(format)
		}
	}
	return text
}

// jsonText returns the text of a JSON column. Some trails hold the value itself, and others its text.
func (c *change) jsonText(column *catalog.Column, value any) (any, error) {
	if value == nil && !column.NotNull {
		return nil, nil
	}
	if text, ok := value.(string); ok && json.Valid([]byte(text)) {
		asText, known := c.holdsJSONAsText()
		if asText || !known && strings.ContainsAny(text[:1], `{["`) {
			return text, nil
		}
		if !known {
			return nil, loss("a string could be the JSON value or its text. Tell which with a column named json_as_text")
		}
	}
	return encodeJSON(value)
}

func (c *change) holdsJSONAsText() (asText, known bool) {
	if c.JSONAsText != nil {
		return *c.JSONAsText, true
	}
	if c.paperTrail { // it keeps the values themselves only in a JSON column
		return strings.HasPrefix(string(c.Old), `"`), true
	}
	typed := false
	for name, value := range c.old {
		_, isText := value.(string)
		if column := c.table.Column(name); isText && column != nil && (isInteger(column) || column.Category == "B") {
			return true, true
		}
		typed = typed || !isText && value != nil
	}
	return false, typed && c.whole() && c.op == updated
}

func encodeJSON(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func hstoreText(pairs map[string]any) string {
	var parts []string
	for _, key := range names(pairs) {
		value := "NULL"
		if pairs[key] != nil {
			value = doubleQuoted(pairs[key])
		}
		parts = append(parts, doubleQuoted(key)+"=>"+value)
	}
	return strings.Join(parts, ", ")
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func doubleQuoted(value any) string { return `"` + escaper.Replace(fmt.Sprint(value)) + `"` }

type rubyRange struct {
	begin, end  any
	excludesEnd bool
}

// String spells the range as Postgres does.
func (r rubyRange) String() string {
	bound := func(value any) string {
		switch value {
		case nil, "", ".inf", "-.inf", "Infinity", "-Infinity":
			return ""
		}
		return doubleQuoted(value)
	}
	if isStructure(r.begin) || isStructure(r.end) {
		return "" // which Postgres refuses
	}
	closing := "]"
	if r.excludesEnd {
		closing = ")"
	}
	return "[" + bound(r.begin) + "," + bound(r.end) + closing
}

func isJSON(column *catalog.Column) bool {
	return column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID
}

func isInteger(column *catalog.Column) bool {
	return column.BaseType == pgtype.Int2OID || column.BaseType == pgtype.Int4OID || column.BaseType == pgtype.Int8OID
}

func isHstore(column *catalog.Column) bool {
	return column.Category == "U" && strings.HasSuffix(column.Type, "hstore")
}

func isStructure(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
