package mask

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// The mask null leaves nothing to compare. So a run from the source remembers,
// in memory only, a digest of each value that it erased, with the value's row and without.

// A cell is the digest of a value and its place.
type cell [12]byte

func newCell(table, column string, key []string, row recorder.Fields) cell {
	parts := []any{table, column, row[column]}
	for _, name := range slices.Sorted(slices.Values(key)) {
		parts = append(parts, row[name])
	}
	text, _ := json.Marshal(parts) // these values came from JSON
	sum := sha256.Sum256(text)
	return cell(sum[:])
}

func (m *masker) learnErased(ctx context.Context) (map[cell]bool, error) {
	erased := map[cell]bool{}
	for _, r := range slices.Concat(slices.Collect(maps.Values(m.rules))...) {
		key := r.table.PrimaryKey()
		if r.kind != null {
			continue
		}
		columns := catalog.Quote(r.column)
		for _, name := range key {
			columns += ", " + catalog.Quote(name)
		}
		sql := fmt.Sprintf("select to_jsonb(q.*) from (select %s from %s) q", columns, r.table.SQL())
		var row recorder.Fields
		rows, _ := m.tx.Query(ctx, sql) // the rows carry the error
		if _, err := pgx.ForEachRow(rows, []any{&row}, func() error {
			erased[newCell(r.table.Name(), r.column, nil, row)] = true
			if row[r.column] != nil {
				erased[newCell(r.table.Name(), r.column, key, row)] = true
			}
			return nil
		}); err != nil {
			return nil, fmt.Errorf("mask: read %s: %w", r.table.Name(), err)
		}
	}
	return erased, nil
}

// An erasedColumn is one that has the mask null.
type erasedColumn struct{ path, table, name string }

func (k *Key) erasedColumns() (columns []erasedColumn) {
	for _, path := range slices.Sorted(maps.Keys(k.rules)) {
		if kindsByName[k.rules[path]] == null {
			dot := strings.LastIndex(path, ".")
			table := strings.TrimPrefix(strings.ReplaceAll(path[:dot], `"`, ""), "public.")
			columns = append(columns, erasedColumn{path, table, strings.Trim(path[dot+1:], `"`)})
		}
	}
	return columns
}

// blankIn reports whether the mask may have emptied a field of a person's action: the column itself, or its namesake outside the database.
func (c erasedColumn) blankIn(action recorder.Action) bool {
	value, given := action.Fields[c.name]
	table, _, isRow := kinds.ParseRow(action.Kind)
	return given && value == nil && (!isRow || table == c.table)
}

// alignErased erases what the agent put into a row if the source had the same there, and the person's action gives that column.
// It returns the fields of the person's that remain unknown.
func (k *Key) alignErased(human, agent []recorder.Action) (unjudged []recorder.Unjudged) {
	for _, c := range k.erasedColumns() {
		blanks := map[string]int{}
		for _, action := range human {
			if c.blankIn(action) {
				blanks[action.Kind]++
			}
		}
		for _, action := range agent {
			_, given := action.Fields[c.name]
			if row := action.Row; given && blanks[action.Kind] > 0 && k.wasErased(c, row) {
				action.Fields[c.name], row.After[c.name] = nil, nil
				blanks[action.Kind]--
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(blanks)) {
			if blanks[kind] > 0 {
				unjudged = append(unjudged, recorder.Unjudged{Reason: "masked", Kind: kind, Field: c.name, Message: fmt.Sprintf(
					"What the person wrote in %s is erased by the mask null. Use redact to have it compared.", c.path)})
			}
		}
	}
	return unjudged
}

func (k *Key) wasErased(c erasedColumn, row *recorder.Row) bool {
	return row != nil && len(row.Key) > 0 && k.erased[newCell(c.table, c.name, row.Key, row.After)]
}

// Sharpen returns the case with null as a value wherever the agent inserted what the person cannot have:
// every row of the source had a value in the erased column, and none had the agent's.
func (k *Key) Sharpen(c recorder.Case, agent []recorder.Action) recorder.Case {
	if k == nil || k.erased == nil {
		return c
	}
	c.Human = slices.Clone(c.Human)
	for _, column := range k.erasedColumns() {
		held := func(value any) bool {
			return k.erased[newCell(column.table, column.name, nil, recorder.Fields{column.name: value})]
		}
		insert := kinds.Row(column.table, "insert")
		wrong := func(a recorder.Action) bool {
			value := a.Fields[column.name]
			return a.Kind == insert && value != nil && !held(value) && !slices.Contains(a.Generated, column.name)
		}
		if held(nil) || !slices.ContainsFunc(agent, wrong) {
			continue
		}
		for i, action := range c.Human {
			if action.Kind == insert && column.blankIn(action) {
				c.Human[i].Cleared = append(slices.Clip(action.Cleared), column.name)
			}
		}
	}
	return c
}
