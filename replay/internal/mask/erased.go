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

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// The mask null leaves nothing to compare. So a run from the source remembers,
// in memory only, a digest of each value that it erased, with the value's row.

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
		if r.kind != null || key == nil {
			continue
		}
		columns := catalog.Quote(r.column)
		for _, name := range key {
			columns += ", " + catalog.Quote(name)
		}
		sql := fmt.Sprintf("select to_jsonb(q.*) from (select %s from %s where %s is not null) q", columns, r.table.SQL(), catalog.Quote(r.column))
		var row recorder.Fields
		rows, _ := m.tx.Query(ctx, sql) // the rows carry the error
		if _, err := pgx.ForEachRow(rows, []any{&row}, func() error {
			erased[newCell(r.table.Name(), r.column, key, row)] = true
			return nil
		}); err != nil {
			return nil, fmt.Errorf("mask: read %s: %w", r.table.Name(), err)
		}
	}
	return erased, nil
}

// alignErased erases what the agent put into a row if the source had the same there, and the person's action gives that column.
func (k *Key) alignErased(human, agent []recorder.Action) (notes []string) {
	for _, path := range slices.Sorted(maps.Keys(k.rules)) {
		dot := strings.LastIndex(path, ".")
		table, column := strings.TrimPrefix(strings.ReplaceAll(path[:dot], `"`, ""), "public."), strings.Trim(path[dot+1:], `"`)
		gives := func(action recorder.Action) bool {
			_, given := action.Fields[column]
			return given && (action.Kind == "db."+table+".update" || action.Kind == "db."+table+".insert")
		}
		if kinds[k.rules[path]] != null || !slices.ContainsFunc(human, gives) {
			continue
		}
		same := false
		for _, action := range agent {
			if row := action.Row; gives(action) && row != nil && k.erased[newCell(table, column, row.Key, row.After)] {
				action.Fields[column], row.After[column], same = nil, nil, true
			}
		}
		if !same {
			notes = append(notes, fmt.Sprintf("What the person wrote in %s is erased by the mask null. Use redact to have it compared", path))
		}
	}
	return notes
}
