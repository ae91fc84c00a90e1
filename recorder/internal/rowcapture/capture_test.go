package rowcapture

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

var caseTime = time.Date(2025, 3, 4, 10, 0, 0, 500e6, time.UTC)

// A worker is a captured database, and a role that may write all its tables.
type worker struct {
	*Capture
	t       testing.TB
	db      pgtest.DB
	journal *journal.Journal
}

func newWorker(t testing.TB, schema ...string) *worker {
	t.Helper()
	db, role := pgtest.New(t, schema...), pgtest.Name("agent")
	pgtest.Exec(t, db.Conn, "create role "+role+" login password 'secret'")
	grants := pgtest.Value[string](t, db.Conn, `
		select string_agg(format(
			'grant all on schema %1$I to %2$I; grant all on all tables in schema %1$I to %2$I;
			 grant all on all sequences in schema %1$I to %2$I', nspname, $1::text), ';')
		from pg_namespace where nspname !~ '^pg_|^information_schema$'`, role)
	pgtest.Exec(t, db.Conn, grants)
	must(t, Install(t.Context(), db.Conn))
	pgtest.Exec(t, db.Conn, "grant usage on schema replaydiff to public")
	capture, err := Open(t.Context(), db.Conn, role)
	must(t, err)
	return &worker{Capture: capture, t: t, db: db, journal: journal.New(caseTime)}
}

func (w *worker) login() *pgx.Conn {
	w.t.Helper()
	config, err := w.db.Server.Config(w.db.Name)
	must(w.t, err)
	config.User, config.Password = w.role, "secret"
	conn, err := pgx.ConnectConfig(w.t.Context(), config)
	must(w.t, err)
	w.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// act runs statements as the agent, on one new connection.
func (w *worker) act(statements ...string) {
	w.t.Helper()
	agent := w.login()
	for _, sql := range statements {
		pgtest.Exec(w.t, agent, sql)
	}
}

func (w *worker) record() recorder.Recording {
	w.t.Helper()
	must(w.t, w.EndSessions(w.t.Context()))
	must(w.t, w.Record(w.t.Context(), w.journal))
	recording, err := w.journal.Recording()
	must(w.t, err)
	w.journal = journal.New(caseTime)
	return recording
}

func (w *worker) checksum() string { return pgtest.Checksum(w.t, w.conn) }

// undoTo undoes the case, and fails unless that brings back the checksum.
func (w *worker) undoTo(checksum string) {
	w.t.Helper()
	must(w.t, w.Undo(w.t.Context()))
	if w.checksum() != checksum {
		w.t.Fatal("undo reported no error, but left the database changed")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const orders = `
	create table orders (id serial primary key, status text, note text);
	insert into orders (status) values ('paid'), ('paid'), ('refunded');`

func TestUnrecordedIsNeitherLoggedNorUndone(t *testing.T) {
	w := newWorker(t, orders, "create materialized view totals as select count(*) from orders; select lo_from_bytea(7, 'a')")
	must(t, w.Unrecorded(t.Context(), func() error {
		must(t, w.Unrecorded(t.Context(), func() error { return nil }))
		pgtest.Exec(t, w.conn, `
			truncate orders;
			insert into orders (status) values ('new');
			refresh materialized view totals;
			create function f() returns int language sql as 'select 1';
			select lo_put(7, 0, 'b');
			alter role `+w.role+` set lock_timeout = '1s'`)
		return nil
	}))
	rewound := w.checksum()
	w.act("insert into orders (status) values ('agent')")
	wantActions(t, w.record(), `db.orders.insert {"id":5,"note":null,"status":"agent"} generated=[id]`)
	w.undoTo(rewound)
}

func TestUnrecordedInMidCaseKeepsWhatTheAgentDid(t *testing.T) {
	w := newWorker(t, orders)
	start := w.checksum()
	w.act("insert into orders default values")
	failure := errors.New("no luck")
	err := w.Unrecorded(t.Context(), func() error {
		w.act("delete from orders where id = 1")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Fatalf("got %v, want f's error", err)
	}
	pgtest.Exec(t, w.conn, "delete from orders where id = 2")
	w.undoTo(start)

	w.act("alter role current_user set work_mem = '1MB'")
	must(t, w.Unrecorded(t.Context(), func() error { return nil }))
	wantActions(t, w.record(), `db.ddl {"command":"ALTER ROLE"}`)
}

func TestCaptureThatCannotResumeAsksForRebuild(t *testing.T) {
	w := newWorker(t, orders)
	_ = w.Unrecorded(t.Context(), func() error {
		_, err := w.conn.Exec(t.Context(), "begin; select 1/0")
		return err
	})
	pgtest.Exec(t, w.conn, "rollback; delete from orders")
	if err := w.Undo(t.Context()); !errors.Is(err, ErrRebuild) {
		t.Fatalf("got %v, want ErrRebuild", err)
	}
}

func TestAgentCannotSwitchCaptureOff(t *testing.T) {
	w := newWorker(t, orders)
	w.act("set replaydiff.unrecorded = on", "update orders set note = 'x' where id = 1", "create table mine ()")
	wantActions(t, w.record(), `db.orders.update {"id":1,"note":"x"}`, `db.ddl {"command":"CREATE TABLE"}`)

	open := pgtest.Value[[]string](t, w.conn, `select array(
		select proname from pg_proc
		where pronamespace = 'replaydiff'::regnamespace and has_function_privilege($1, oid, 'execute')
		union all
		select relname from pg_class
		where relnamespace = 'replaydiff'::regnamespace and has_table_privilege($1, oid, 'select, insert, update, delete, truncate'))`,
		w.role)
	if len(open) > 0 {
		t.Errorf("the agent may use %v", open)
	}
}

func TestPerCaseRewindIsUndoneButIsNotTheAgents(t *testing.T) {
	w := newWorker(t, orders)
	start := w.checksum()
	pgtest.Exec(t, w.conn, `
		set local session_replication_role = replica;
		update orders set status = 'delivered' where id = 3;
		delete from orders where id = 1`)
	w.act("update orders set status = 'refunded' where id = 3")
	recording := w.record()
	wantActions(t, recording, `db.orders.update {"id":3,"status":"refunded"}`)
	if got := recording.Actions[0].Row.Before["status"]; got != "delivered" {
		t.Errorf("the status before is %v, want the rewound one", got)
	}
	w.undoTo(start)
	wantActions(t, w.record())
}

func TestEndSessionsFreesLocksInThisDatabaseOnly(t *testing.T) {
	w := newWorker(t, orders)
	start := w.checksum()
	elsewhere := *w
	elsewhere.db.Name = "postgres"
	bystander := elsewhere.login()
	w.act("delete from orders where id = 1", "select pg_advisory_lock(1)", "begin", "update orders set note = 'open'", "lock orders")

	wantActions(t, w.record(), `db.orders.delete {"id":1,"note":null,"status":"paid"}`)
	if !pgtest.Value[bool](t, w.conn, "select pg_try_advisory_lock(1)") {
		t.Error("the agent's advisory lock is still held")
	}
	must(t, bystander.Ping(t.Context()))
	w.undoTo(start)
}

func TestCaptureLeavesLastvalAlone(t *testing.T) {
	agent := newWorker(t, orders).login()
	pgtest.Exec(t, agent, "insert into orders default values")
	if got := pgtest.Value[int](t, agent, "select lastval()"); got != 4 {
		t.Errorf("lastval() = %d, want the new order's id", got)
	}
}
