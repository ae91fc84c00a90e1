package snapshot

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	// pollInterval is well below deadlock_timeout's second, after which a migration could be the one that is aborted.
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 3 * time.Second
)

var errBlocking = errors.New("the copy was stopped, as another session, such as a migration, waited for its lock")

// yieldToLockWaiters runs a dump, and ends it as soon as it holds up another session. pg_dump keeps a lock on every table
// until it is done. A migration would wait for that, and all the application's queries would queue behind the migration.
func (l *live) yieldToLockWaiters(ctx context.Context, t *target, session string, dump func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- dump(ctx) }()

	w := &lockWatch{address: l.address, session: session}
	defer w.close(ctx)
	for ticks := time.Tick(pollInterval); ; {
		select {
		case err := <-done:
			if ctx.Err() != nil {
				_, _ = w.poll(ctx, true) // what it cannot cancel ends with --lock-wait-timeout
			}
			return err
		case <-ticks:
		}
		blocked, err := w.poll(ctx, false)
		if err != nil {
			ticks = nil
			t.warn("the copy could not watch whether its locks held up a migration: %v", err)
		}
		if len(blocked) > 0 {
			stop()
			<-done
			return usererr.New("%w on %s", errBlocking, list(blocked)).At("source.url").
				Fix("Run again when that has ended, or name a dump with source.dump")
		}
	}
}

// A lockWatch connects at its first poll, so a short dump takes no second connection.
type lockWatch struct {
	address address
	session string
	conn    *pgx.Conn
}

// poll returns the tables for which others wait on the dump. If there are any, or with cancel, it cancels the dump's statements.
func (w *lockWatch) poll(ctx context.Context, cancel bool) (blocked []string, err error) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), pollTimeout)
	defer stop()
	if w.conn == nil {
		if w.conn, err = w.address.connect(ctx); err != nil {
			return nil, err
		}
	}
	err = w.conn.QueryRow(ctx, query("lock_waiters"), pgx.QueryExecModeSimpleProtocol, w.session, cancel).Scan(&blocked, nil)
	return blocked, err
}

func (w *lockWatch) close(ctx context.Context) {
	if w.conn != nil {
		_ = w.conn.Close(context.WithoutCancel(ctx)) // it has no transaction
	}
}
