package changes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// rows are the tables as they were at the point to which the walk has come.
type rows struct {
	conn  *pgx.Conn
	known map[rowID]*row
}

type rowID struct {
	table *catalog.Table
	key   string
}

func idOf(table *catalog.Table, key recorder.Fields) rowID {
	return rowID{table, fmt.Sprint(map[string]any(key))}
}

// A row is today's, with the old values of the changes that have been taken back.
type row struct {
	table *catalog.Table
	// key finds it today, and today is loaded when it is needed.
	key, today recorder.Fields
	// old is replaced, never changed, so that a step can keep it.
	old recorder.Fields
}

func newRows(conn *pgx.Conn) *rows { return &rows{conn: conn, known: map[rowID]*row{}} }

func (r *rows) get(table *catalog.Table, key recorder.Fields) *row {
	id := idOf(table, key)
	if r.known[id] == nil {
		r.known[id] = &row{table: table, key: key}
	}
	return r.known[id]
}

// takeBack leaves the values of an inserted row, which may yet lead another row to its subject.
func (r *rows) takeBack(table *catalog.Table, c past.Change) step {
	changed := r.get(table, c.Key)
	s := step{Change: c, row: changed, after: changed.old}
	if c.Op == past.Delete {
		changed.today, changed.old = recorder.Fields{}, nil
	}
	changed.old = overlay(changed.old, c.Old)
	s.before = changed.old
	if former := past.Pick(overlay(c.Key, c.Old), slices.Collect(maps.Keys(c.Key))); idOf(table, former) != idOf(table, c.Key) {
		delete(r.known, idOf(table, c.Key))
		r.known[idOf(table, former)] = changed
	}
	return s
}

// load reads a row as it is today. It is empty if there is none.
func (r *rows) load(ctx context.Context, one *row) (recorder.Fields, error) {
	if one.today != nil {
		return one.today, nil
	}
	key := slices.Sorted(maps.Keys(one.key))
	sql := fmt.Sprintf("select to_jsonb(t.*) from %s t, %s where %s limit 1",
		one.table.SQL(), one.table.Record(1, "k", key), catalog.Each(key, "t.%[1]s = k.%[1]s", " and "))
	one.today = recorder.Fields{}
	err := r.conn.QueryRow(ctx, sql, one.key).Scan(&one.today)
	if errors.Is(err, pgx.ErrNoRows) || query.Refusal(err) != nil { // a link's value may not even fit the key's type
		err = nil
	}
	return one.today, err
}

// typed spells a change's values as the row's own would be. They have a JSON column as text.
func (r *rows) typed(ctx context.Context, table *catalog.Table, values recorder.Fields) (typed recorder.Fields, err error) {
	var read, selected []string
	for _, column := range table.Columns {
		if _, given := values[column.Name]; !given {
			continue
		}
		name, readAs := catalog.Quote(column.Name), column.Type
		if column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID {
			readAs = "text"
		}
		read, selected = append(read, name+" "+readAs), append(selected, fmt.Sprintf("o.%s::%s as %[1]s", name, column.Type))
	}
	if len(read) == 0 {
		return nil, nil
	}
	sql := fmt.Sprintf("select to_jsonb(r.*) from (select %s from jsonb_to_record($1::jsonb) as o (%s)) r",
		strings.Join(selected, ", "), strings.Join(read, ", "))
	err = r.conn.QueryRow(ctx, sql, values).Scan(&typed)
	return typed, err
}

func overlay(base, top recorder.Fields) recorder.Fields {
	both := make(recorder.Fields, len(base)+len(top))
	maps.Copy(both, base)
	maps.Copy(both, top)
	return both
}
