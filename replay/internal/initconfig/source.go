package initconfig

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// connect first inspects the source as a run would, so that a login that cannot copy it is found out now.
func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	_, err := snapshot.Inspect(ctx, snapshot.Source{URL: url, Exclude: []string{"*.*"}})
	if problem, ok := errors.AsType[usererr.Error](err); ok {
		return nil, problem.At("--source") // there is no config yet
	} else if err != nil {
		return nil, err
	}
	return snapshot.Connect(ctx, url)
}

// readOnly makes each read a short transaction of its own, which soon gives way to production's work.
func readOnly(ctx context.Context, conn *pgx.Conn, read func() error) error {
	return snapshot.Read(ctx, conn, func() error {
		if _, err := conn.Exec(ctx, "set local statement_timeout = '10s'; set local lock_timeout = '2s'"); err != nil {
			return err
		}
		return read()
	})
}

// readSample runs a query that reads a bounded number of a table's rows.
func readSample[T any](ctx context.Context, conn *pgx.Conn, t *table, sql string) (values []T, err error) {
	err = readOnly(ctx, conn, func() error {
		rows, _ := conn.Query(ctx, sql) // CollectRows reports the error
		values, err = pgx.CollectRows(rows, pgx.RowTo[T])
		return err
	})
	if err != nil {
		return nil, usererr.New("read a few rows of %s: %w", t.Name(), err).At("--source").
			Fix("Try again when the table is not locked, or use a replica")
	}
	return values, nil
}

// sample keeps the start of the table's text values in a few rows. They guide guesses, and are never written out.
func (t *table) sample(ctx context.Context, conn *pgx.Conn) error {
	var names, starts []string
	for _, column := range t.Columns {
		if column.Category == "S" || column.Category == "E" {
			names = append(names, column.Name)
			starts = append(starts, "coalesce(left("+pgx.Identifier{column.Name}.Sanitize()+"::text, 100), '')")
		}
	}
	if len(names) == 0 {
		return nil
	}
	rows, err := readSample[[]string](ctx, conn, t, "select array["+strings.Join(starts, ", ")+"] from "+t.SQL()+" limit 100")
	t.samples = map[string][]string{}
	for _, row := range rows {
		for i, value := range row {
			if value != "" {
				t.samples[names[i]] = append(t.samples[names[i]], value)
			}
		}
	}
	return err
}
