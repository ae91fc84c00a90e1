package snapshot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// pollInterval is well below deadlock_timeout's second, after which a migration could be the one that is aborted.
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 3 * time.Second
)

var errBlocking = errors.New("the copy was stopped, as another session, such as a migration, waited for its lock")

// YieldToLockWaiters runs a copy whose sessions have the given application_name. It ends the copy as soon as
// that holds up another session, or cannot be watched.
func YieldToLockWaiters(ctx context.Context, url, session string, run func(context.Context) error) error {
	address, err := parseAddress(url)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err = address.yieldToLockWaiters(ctx, session, run, stop); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// yieldToLockWaiters runs a dump, and ends it as soon as it holds up another session. pg_dump keeps a lock on every table
// until it is done. A migration would wait for that, and all the application's queries would queue behind the migration.
func (a address) yieldToLockWaiters(ctx context.Context, session string, dump func(context.Context) error, unwatched func(error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- dump(ctx) }()

	w := &lockWatch{address: a, session: session}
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
			unwatched(fmt.Errorf("the copy could not watch whether its locks held up a migration: %w", err))
		}
		if len(blocked) > 0 {
			stop()
			<-done
			return fmt.Errorf("%w on %s", errBlocking, list(blocked))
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
