package stage

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
)

// The methods in this file are for drills. Those that use the stage's connection
// may be called only while a send is held, or while no agent runs.

// ErrLocked means that a statement waited too long for one of the agent's locks.
var ErrLocked = errors.New("the agent holds a lock")

const lockNotAvailable = "55P03"

// Millis is the time since the scene opened, as on its sends.
func (s *Scene) Millis() float64 { return s.trial.Millis() }

// Settle waits for what a dead agent had already sent, and ends its database sessions and so its locks.
func (s *Scene) Settle(ctx context.Context) error { return s.trial.Settle(ctx) }

// Intervene runs a statement as an operator would. The agent sees it at once; it is not the agent's action, and is undone with the scene.
func (s *Scene) Intervene(ctx context.Context, q config.Query) error {
	sql := query.Clean(q.SQL)
	err := pgx.BeginFunc(ctx, s.stage.conn, func(tx pgx.Tx) error {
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

// PassTime moves the database's clock and Stripe's on, and makes Stripe forget its idempotency keys. No row changes.
func (s *Scene) PassTime(ctx context.Context, span time.Duration) error {
	now := s.trial.PassTime(span)
	return s.stage.taps.Unrecorded(ctx, func() error { return setClock(ctx, s.stage.conn, now) })
}

// Stalled reports whether, beside the send that is held, the agent has another waiting or waits for a lock.
func (s *Scene) Stalled(ctx context.Context) (stalled bool, err error) {
	if s.trial.Queued() {
		return true, nil
	}
	const waits = "select exists (select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock')"
	err = s.stage.conn.QueryRow(ctx, waits).Scan(&stalled)
	return stalled, err
}
