package snapshot

import (
	"context"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

const dumpsLocks = `select count(*) from pg_locks join pg_stat_activity using (pid)
	where application_name like 'replaydiff-%' and datname = current_database() and locktype = 'relation' and granted = `

// stuckCopy starts a copy that has locked the table a, and waits for b, which a migration holds.
func stuckCopy(ctx context.Context, t *testing.T) (migration pgtest.DB, result <-chan error) {
	db := pgtest.New(t, "create table a (id int); create table b (id int)")
	origin, err := Inspect(t.Context(), Source{URL: db.URL()})
	must(t, err)
	pgtest.Exec(t, db.Conn, "begin; alter table b add note text")
	done := make(chan error, 1)
	go func() {
		_, err := origin.CopyTo(ctx, db.Server, pgtest.Name("copy"), Options{})
		done <- err
	}()
	awaitCount(t, db, dumpsLocks+"false", 1)
	return db, done
}

func awaitCount(t *testing.T, db pgtest.DB, sql string, want int) {
	t.Helper()
	conn := pgtest.Connect(t, db.Server, db.Name)
	for range 1000 {
		if pgtest.Value[int](t, conn, sql) == want {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("%s never gave %d", sql, want)
}

func TestACopyGivesWayToAMigration(t *testing.T) {
	migration, result := stuckCopy(t.Context(), t)
	// Each now waits for the other, and Postgres would abort the one that came last.
	pgtest.Exec(t, migration.Conn, "set local deadlock_timeout = '20s'; alter table a add note text; commit")
	wantError(t, <-result, "waited for its lock on a.", "Run again")
}

func TestAnInterruptedCopyLeavesNoLock(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	migration, result := stuckCopy(ctx, t)
	interrupt()
	if <-result == nil {
		t.Error("the copy did not fail")
	}
	awaitCount(t, migration, dumpsLocks+"true", 0)
}
