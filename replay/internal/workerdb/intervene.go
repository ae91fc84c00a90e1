package workerdb

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// The methods in this file are for drills. They use the worker's connection, so call them only while a send is held, or no agent runs.

// ErrLocked means that a statement waited too long for one of the agent's locks.
var ErrLocked = errors.New("the agent holds a lock")

const lockNotAvailable = "55P03"

// Intervene runs a statement as an operator would. The agent sees it at once; it is not the agent's action, and is undone with the trial.
func (db *DB) Intervene(ctx context.Context, q config.Query) error {
	sql := query.Clean(q.SQL)
	err := pgx.BeginFunc(ctx, db.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "set local lock_timeout = '2s'"); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, sql)
		return err
	})
	if refusal := query.Refusal(err); refusal != nil && refusal.Code == lockNotAvailable {
		return ErrLocked
	} else if err != nil {
		return query.Failed(q.Place, sql, err)
	}
	return nil
}

// WaitsForLock reports whether one of the agent's sessions does.
func (db *DB) WaitsForLock(ctx context.Context) (waits bool, err error) {
	const sql = "select exists (select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock')"
	err = db.conn.QueryRow(ctx, sql).Scan(&waits)
	return waits, err
}
