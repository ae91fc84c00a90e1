package past

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const batchSize = 1000

// Covered lists the tables whose past a copy has stored, if any.
func Covered(ctx context.Context, conn *pgx.Conn) ([]Coverage, error) {
	var stored bool
	if err := conn.QueryRow(ctx, "select to_regnamespace($1) is not null", Schema).Scan(&stored); err != nil || !stored {
		return nil, err
	}
	rows, _ := conn.Query(ctx, "select name, source, since, lossy from replaydiff_past.tables order by name") // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Coverage])
}

// A Reader hands out stored changes, newest first. The connection is free between its calls.
type Reader struct {
	conn  *pgx.Conn
	batch []Change
	done  bool
}

// Read starts on the changes to some tables after a moment. It needs a transaction.
func Read(ctx context.Context, conn *pgx.Conn, tables []string, after time.Time) (*Reader, error) {
	if len(tables) == 0 {
		return &Reader{done: true}, nil
	}
	_, err := conn.Exec(ctx, `declare stored no scroll cursor for
		select source, "table", op, key, old, new, at, since, until, undated, "between", blind from replaydiff_past.changes
		where "table" = any($1) and at > $2 order by at desc, seq desc`, tables, after)
	return &Reader{conn: conn}, err
}

// Next returns the next change if it is later than a moment, and else nil.
func (r *Reader) Next(ctx context.Context, after time.Time) (_ *Change, err error) {
	if len(r.batch) == 0 && !r.done {
		rows, _ := r.conn.Query(ctx, fmt.Sprintf("fetch %d from stored", batchSize)) // CollectRows reports the error
		if r.batch, err = pgx.CollectRows(rows, scanChange); err != nil {
			return nil, fmt.Errorf("read the stored changes: %w", err)
		}
		r.done = len(r.batch) < batchSize
	}
	if len(r.batch) == 0 || !r.batch[0].At.After(after) {
		return nil, nil
	}
	next := &r.batch[0]
	r.batch = r.batch[1:]
	return next, nil
}

func scanChange(row pgx.CollectableRow) (c Change, err error) {
	var since, until pgtype.Timestamptz
	err = row.Scan(&c.Source, &c.Table, &c.Op, &c.Key, &c.Old, &c.New, &c.At, &since, &until, &c.Undated, &c.Between, &c.Blind)
	c.Since, c.Until = since.Time, until.Time
	return c, err
}

// Drop removes the stored changes from a copy, once they have been read.
func Drop(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "set local session_replication_role = replica; drop schema if exists "+Schema+" cascade")
	return err
}
