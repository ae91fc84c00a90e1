package pgproxy

import (
	"context"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestEachNotificationThatPostgresDeliversIsAnAction(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	pgtest.Exec(t, r.db.Conn, "listen jobs")
	for _, queries := range [][]string{
		{"notify jobs"},
		{"select pg_catalog.pg_notify('jobs', 'a')"},
		{"select pg_notify('jobs', note) from orders"},
		{"select 'pg_notify'"},
		{"begin", "notify jobs", "commit"},
		{"begin", "notify jobs", "rollback"},
		{"begin", "notify jobs", "select 1/0", "commit"},
		{"begin", "notify jobs", "savepoint a", "select 1/0", "rollback to a", "commit"},
		{"notify jobs; select 1/0"},
		{"begin; notify jobs; commit; select 1/0"},
		{"begin", "notify jobs; insert into lines values (1)", "commit"},
	} {
		r.newTrial()
		for _, query := range queries {
			_, _ = conn.Exec(t.Context(), query) // some are meant to fail
		}
		if got, want := len(r.recording().Actions), r.delivered(); got != want {
			t.Errorf("%q: %d actions for %d notifications", queries, got, want)
		}
	}
}

// delivered counts the notifications up to one of its own.
func (r *rig) delivered() (count int) {
	pgtest.Exec(r, r.db.Conn, "notify jobs, 'end'")
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	for ; ; count++ {
		n, err := r.db.Conn.WaitForNotification(ctx)
		if r.must(err); n.Payload == "end" {
			return count
		}
	}
}
