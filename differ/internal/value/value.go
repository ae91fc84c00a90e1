// Package value compares JSON values by what they mean rather than by how they are spelled.
//
// A path names a field at any depth, with dots: "address.zip". Paths pass
// through lists, so "items.note" is the note of every item.
package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/internal/text"
)

// Clone returns a deep copy of fields as they would be read back from JSON.
func Clone(fields map[string]any) map[string]any {
	copied := make(map[string]any, len(fields))
	for name, v := range fields {
		copied[name] = clone(v)
	}
	return copied
}

func clone(v any) any {
	switch v := v.(type) {
	case nil, bool, json.Number:
		return v
	case string:
		if utf8.ValidString(v) {
			return v
		}
	case map[string]any:
		if v != nil {
			return Clone(v)
		}
	case []any:
		if v != nil {
			copied := make([]any, len(v))
			for i := range v {
				copied[i] = clone(v[i])
			}
			return copied
		}
	}
	return throughJSON(v)
}

func throughJSON(v any) (decoded any) {
	data, err := json.Marshal(v)
	if err != nil || text.DecodeJSON(data, &decoded) != nil {
		return fmt.Sprint(v)
	}
	return decoded
}

// Visit calls do for each place that the path names, with the object that holds it.
func Visit(v any, path string, do func(object map[string]any, name string)) {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			Visit(element, path, do)
		}
	case map[string]any:
		if _, ok := v[path]; ok {
			do(v, path)
		} else if first, rest, nested := strings.Cut(path, "."); nested {
			Visit(v[first], rest, do)
		}
	}
}

// At returns the value at a path: nil if there is none, a list if there are several.
func At(fields map[string]any, path string) any {
	if v, ok := fields[path]; ok {
		return v
	}
	var found []any
	Visit(fields, path, func(object map[string]any, name string) { found = append(found, object[name]) })
	switch len(found) {
	case 0:
		return nil
	case 1:
		return found[0]
	}
	return found
}

// Has reports whether the path names a field, even a null one.
func Has(fields map[string]any, path string) (found bool) {
	Visit(fields, path, func(map[string]any, string) { found = true })
	return found
}

// Recorded reports whether v holds anything but nulls and objects of nulls.
func Recorded(v any) bool {
	object, ok := v.(map[string]any)
	if !ok {
		return v != nil
	}
	for _, field := range object {
		if Recorded(field) {
			return true
		}
	}
	return false
}

// Canonical spells v so that values that mean the same read the same.
func Canonical(v any) string {
	return spell(v, func(instant time.Time) string { return instant.UTC().Format(time.RFC3339Nano) })
}

// Timeless is like [Canonical], but all instants read the same.
func Timeless(v any) string {
	return spell(v, func(time.Time) string { return "time" })
}

func spell(v any, spellTime func(time.Time) string) string {
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, strconv.Quote(name)+":"+spell(v[name], spellTime))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, spell(element, spellTime))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	if number, ok := Number(v); ok {
		return number.String()
	}
	if instant, ok := Instant(v); ok {
		return spellTime(instant)
	}
	if text, ok := v.(string); ok {
		return strconv.Quote(text)
	}
	return fmt.Sprint(v)
}

// SortTogether sorts the lists at the paths as the columns of one table. It
// leaves them alone if their lengths differ, for then they form no rows.
func SortTogether(fields map[string]any, paths []string) {
	var columns [][]any
	for _, path := range paths {
		Visit(fields, path, func(object map[string]any, name string) {
			list, ok := object[name].([]any)
			if ok && len(paths) == 1 {
				sortRows([][]any{list})
			} else if ok {
				columns = append(columns, list)
			}
		})
	}
	ragged := slices.ContainsFunc(columns, func(column []any) bool { return len(column) != len(columns[0]) })
	if len(columns) > 0 && !ragged {
		sortRows(columns)
	}
}

func sortRows(columns [][]any) {
	type row struct {
		cells []any
		text  string
	}
	rows := make([]row, len(columns[0]))
	for i := range rows {
		for _, column := range columns {
			rows[i].cells = append(rows[i].cells, column[i])
		}
		rows[i].text = Canonical(rows[i].cells)
	}
	slices.SortStableFunc(rows, func(x, y row) int { return strings.Compare(x.text, y.text) })
	for i, row := range rows {
		for c, column := range columns {
			column[i] = row.cells[c]
		}
	}
}
