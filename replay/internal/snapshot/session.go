package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A session is one read-only transaction on a live source. The schema and all rows come from its snapshot.
// It is never committed: we leave in the middle of it, so a pooler drops or resets whatever was set or prepared.
type session struct {
	*live
	conn *pgx.Conn
	// name is its application_name, and snapshot what lets another connection see the same.
	name, snapshot string
}

// connections is how many may read at once. One more watches the locks, and some must be left for the application.
func (l *live) connections() int {
	if l.pooled || l.freeConnections < 8 {
		return 1
	}
	return 2
}

// read lends a session, for as long as its locks hold nobody up.
func (l *live) read(ctx context.Context, t *target, use func(context.Context, *session) error) error {
	s := &session{live: l, name: "replaydiff-" + rand.Text()[:8]}
	conn, err := l.address.connect(ctx) // before the watch, which could take the login's last connection
	if err != nil {
		return err
	}
	s.conn = conn
	run := func(ctx context.Context) error {
		defer conn.Close(ctx)
		if err := s.begin(ctx, conn); err != nil {
			return sourceError(err)
		}
		return use(ctx, s)
	}
	var unwatched error
	err = l.address.yieldToLockWaiters(ctx, s.name, run, func(err error) { unwatched = err })
	if unwatched != nil {
		t.warn("%v", unwatched)
	}
	if errors.Is(err, errBlocking) {
		return usererr.New("%w", err).At(urlKey).Fix("Run again when that has ended, or name a dump with source.dump")
	}
	return err
}

// begin starts the transaction on the session's first connection, or has a second one join its snapshot.
func (s *session) begin(ctx context.Context, conn *pgx.Conn) error {
	sql := fmt.Sprintf("begin isolation level repeatable read, read only; set local application_name = '%s';", s.name)
	if conn != s.conn {
		sql += fmt.Sprintf("set transaction snapshot '%s';", s.snapshot)
	}
	if _, err := conn.Exec(ctx, sql+"\n"+query("session")); err != nil || conn != s.conn || s.connections() == 1 {
		return err
	}
	return conn.QueryRow(ctx, "select pg_export_snapshot()").Scan(&s.snapshot)
}

func sourceError(err error) error {
	if err == nil || usererr.Remedy(err) != "" {
		return err
	}
	return usererr.New("%w", err).At(urlKey).Fix("%s", catalogRemedy(err))
}
