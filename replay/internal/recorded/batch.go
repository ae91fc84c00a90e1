package recorded

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

func (r *roll) truncate(ctx context.Context, entry *Entry) error {
	if err := r.flush(ctx); err != nil {
		return err
	}
	sql := fmt.Sprintf("with gone as (delete from %s where $2 or c0 = $3 returning array[%s]) insert into %s (at, before) select $1, * from gone",
		r.last.SQL, strings.Join(r.allColumns(), ", "), r.steps.SQL)
	return r.exec(ctx, sql, entry.At, entry.Part == r.forms[0].ID, fmt.Sprint(entry.Part))
}

// identity is equal for rows that agree in the places of the lookup. No text in PostgreSQL holds a zero byte.
func (r *roll) identity(values row) string {
	var id strings.Builder
	for _, place := range r.lookup {
		if values[place] != nil {
			id.WriteString(*values[place])
		}
		id.WriteByte(0)
	}
	return id.String()
}

// flush takes out the rows that the batch touches, changes them, and puts them back.
func (r *roll) flush(ctx context.Context) error {
	if len(r.waiting) == 0 {
		return nil
	}
	rows, err := r.takeOut(ctx)
	if err != nil {
		return err
	}
	var steps, kept [][]any
	for _, c := range r.waiting {
		if before, after := r.apply(rows, c); !slices.EqualFunc(before, after, sameValue) {
			steps = append(steps, []any{c.At, before, after})
		}
	}
	r.waiting = nil
	for _, values := range rows {
		cells := make([]any, len(values))
		for i, value := range values {
			cells[i] = value
		}
		kept = append(kept, cells)
	}
	if _, err := r.store.Conn.CopyFrom(ctx, strings.Split(r.last.SQL, "."), r.allColumns(), pgx.CopyFromRows(kept)); err != nil {
		return err
	}
	_, err = r.store.Conn.CopyFrom(ctx, strings.Split(r.steps.SQL, "."), []string{"at", "before", "after"}, pgx.CopyFromRows(steps))
	return err
}

func sameValue(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

func (r *roll) takeOut(ctx context.Context) (map[string]row, error) {
	var parameters []string
	var keys []any
	for i, place := range r.lookup {
		var values []*string
		for _, c := range r.waiting {
			if c.Op != Insert {
				values = append(values, c.key[place])
			}
		}
		parameters, keys = append(parameters, fmt.Sprintf("$%d::text[]", i+1)), append(keys, values)
	}
	sql := fmt.Sprintf("delete from %s where (%s) in (select * from unnest(%s)) returning array[%s]",
		r.last.SQL, r.lookupSQL(), strings.Join(parameters, ", "), strings.Join(r.allColumns(), ", "))
	result, _ := r.store.Conn.Query(ctx, sql, keys...) // CollectRows reports the error
	found, err := pgx.CollectRows(result, pgx.RowTo[row])
	rows := map[string]row{}
	for _, values := range found {
		rows[r.identity(values)] = values
	}
	return rows, err
}

// apply returns the row before and after a change. Either is nil if there is none.
func (r *roll) apply(rows map[string]row, c change) (before, after row) {
	id := r.identity(c.key)
	if before = rows[id]; (before == nil) != (c.Op == Insert) {
		r.strays++
	}
	if delete(rows, id); c.Op == Delete {
		return before, nil
	}
	if after = slices.Clone(before); after == nil {
		after = r.newRow(c.values[0])
	}
	for i, place := range c.layout.places {
		if place > 0 && !slices.Contains(c.Kept, i) {
			after[place] = c.values[place]
		}
	}
	rows[r.identity(after)] = after
	return before, after
}

// newRow has, in each column that is yet to be added, what that will give to the rows that it finds.
func (r *roll) newRow(part *string) row {
	values := make(row, len(r.numbers))
	for _, form := range slices.Backward(r.forms[1:]) {
		for _, column := range form.Columns {
			values[r.place(column)] = column.Missing
		}
	}
	values[0] = part
	return values
}
