package pgproxy

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

const shop = `
create table orders (id int primary key, note text);
create table lines (order_id int references orders deferrable initially deferred);
create table secrets (id int primary key);
grant all on orders, lines to public;
create function pg_catalog."current_date"() returns date return date '2001-02-03';`

// A rig is a proxy in front of a database, logging in as a role without privileges.
type rig struct {
	testing.TB
	db        pgtest.DB
	upstream  *pgconn.Config
	proxy     *Proxy
	journal   *journal.Journal
	authority string // the file to trust
}

func newRig(t testing.TB, scripts ...string) *rig {
	t.Helper()
	role := pgtest.Name("role")
	r := &rig{TB: t, db: pgtest.New(t, append([]string{shop, "create role " + role + " login password 'real'"}, scripts...)...)}
	config, err := r.db.Server.Config(r.db.Name)
	r.must(err)
	config.User, config.Password = role, "real"
	r.upstream = &config.Config
	redirect, err := httpproxy.NewRedirect(nil)
	r.must(err)
	t.Cleanup(func() { r.must(redirect.Close()) })
	r.authority = redirect.Env("")["SSL_CERT_FILE"]
	r.proxy, err = Listen(r.upstream, Login{User: "agent", Password: "made-up", Database: "shop"}, redirect.TLS())
	r.must(err)
	t.Cleanup(func() { r.must(r.proxy.Close()) })
	r.newTrial()
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) newTrial() {
	r.journal = journal.New(time.Now())
	r.proxy.Use(r.journal)
}

func (r *rig) dsn(settings string) string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=agent password=made-up dbname=shop sslmode=disable %s", r.proxy.Port(), settings)
}

func (r *rig) connect(settings string) *pgx.Conn {
	r.Helper()
	conn, err := pgx.Connect(r.Context(), r.dsn(settings))
	r.must(err)
	r.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (r *rig) recording() recorder.Recording {
	r.Helper()
	recording, err := r.journal.Recording()
	r.must(err)
	return recording
}

// wantEvents checks the timeline and starts a new trial. An event reads "SQL [params] -> tag", or "SQL [params] !! sqlstate".
func (r *rig) wantEvents(want ...string) {
	r.Helper()
	var got []string
	for _, e := range r.recording().Events {
		line := e.Summary
		if params, ok := e.Detail["params"]; ok {
			line += fmt.Sprint(" ", params)
		}
		switch code, ok := e.Detail["sqlstate"]; {
		case ok && e.Failed:
			line += fmt.Sprint(" !! ", code)
		case e.Failed:
			line += " !! " + e.Outcome
		default:
			line += " -> " + e.Outcome
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("events (-want +got):\n%s", diff)
	}
	r.newTrial()
}

// await polls until the superuser's query gives true.
func (r *rig) await(sql string) {
	r.Helper()
	for !pgtest.Value[bool](r, r.db.Conn, sql) {
		time.Sleep(2 * time.Millisecond)
	}
}

const sleeping = "select exists (select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep')"

func sqlstate(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

func TestPsql(t *testing.T) {
	psql := needs.Program(t, "psql")
	r := newRig(t)
	cmd := exec.CommandContext(t.Context(), psql, "-XAtq", r.dsn("sslmode=prefer"))
	cmd.Stdin = strings.NewReader("select current_date;\ncopy orders from stdin;\n1\ta\n\\.\ncopy orders to stdout;\n")
	out, err := cmd.CombinedOutput()
	if err != nil || string(out) != "2001-02-03\n1\ta\n" {
		t.Errorf("psql printed %q, %v", out, err)
	}
	r.proxy.Disconnect()
	r.wantEvents("select current_date -> SELECT 1", "copy orders from stdin -> COPY 1", "copy orders to stdout -> COPY 1")
}

func TestDisconnectLeavesNothingRunning(t *testing.T) {
	r := newRig(t)
	pgtest.Exec(t, r.connect(""), "begin; insert into orders values (1)")
	busy := r.connect("").PgConn().Exec(t.Context(), "select pg_sleep(600)")
	r.await(sleeping)
	if !r.proxy.Disconnect() {
		t.Error("the cancelled statement was not reported")
	}
	if busy.Close() == nil {
		t.Error("the client's statement survived")
	}
	if n := pgtest.Value[int](t, r.db.Conn, "select count(*) from pg_stat_activity where usename = $1", r.upstream.User); n != 0 {
		t.Errorf("%d backends are left", n)
	}
	r.wantEvents("begin -> BEGIN", "insert into orders values (1) -> INSERT 0 1", "select pg_sleep(600) !! 57014")

	pgtest.Exec(t, r.connect(""), "insert into orders values (1)")
	r.wantEvents("insert into orders values (1) -> INSERT 0 1")
}

func TestStatementOfAClientThatLeftIsRecorded(t *testing.T) {
	r := newRig(t)
	conn := r.connect("").PgConn()
	conn.Exec(t.Context(), "insert into orders values (1)")
	r.must(conn.Conn().Close())
	r.await("select exists (select from orders)")
	r.proxy.Disconnect()
	r.wantEvents("insert into orders values (1) -> INSERT 0 1")
}

func TestBrokenUpstreamIsAFault(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	r.must(r.proxy.open()[0].backend.Load().conn.Close())
	err := conn.Ping(t.Context())
	if _, failure := r.journal.Recording(); err == nil || failure == nil {
		t.Errorf("the client got %v, and the failure is %v", err, failure)
	}
}

func TestNothingIsRecordedBetweenTrials(t *testing.T) {
	r := newRig(t)
	r.proxy.Use(nil)
	conn := r.connect("")
	pgtest.Exec(t, conn, "select 1")
	r.proxy.Use(r.journal)
	pgtest.Exec(t, conn, "select 2")
	r.wantEvents("select 2 -> SELECT 1")
}

func TestNotificationReachesAnIdleClient(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	pgtest.Exec(t, conn, "listen news")
	pgtest.Exec(t, r.db.Conn, "notify news, 'hello'")
	if n, err := conn.WaitForNotification(t.Context()); err != nil || n.Payload != "hello" {
		t.Errorf("got %v, %v", n, err)
	}
}

func TestMessageSizes(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	if got := pgtest.Value[string](t, conn, "select repeat($1, 2)", strings.Repeat("x", 9<<20)); len(got) != 18<<20 {
		t.Errorf("a large reply has %d bytes", len(got))
	}
	pgtest.Exec(t, conn, "select '"+strings.Repeat("é", 50_000)+"'")
	r.wantEvents("select repeat($1, 2) ["+strings.Repeat("x", 200)+"…] -> SELECT 1",
		"select '"+strings.Repeat("é", 1992)+"… -> SELECT 1")

	_, err := conn.Exec(t.Context(), "select length($1)", strings.Repeat("x", 11<<20))
	if sqlstate(err) != "54000" || !strings.Contains(err.Error(), "10 MiB") {
		t.Errorf("got %v", err)
	}
	if problems := r.recording().Problems; len(problems) != 1 || problems[0].Code != recorder.AgentError {
		t.Errorf("got problems %v", problems)
	}
}

func BenchmarkQuery(b *testing.B) {
	r := newRig(b)
	for _, rows := range []int{1, 10_000} {
		for _, route := range []struct {
			name string
			conn *pgx.Conn
		}{{"direct", r.db.Conn}, {"proxied", r.connect("")}} {
			b.Run(fmt.Sprintf("%d rows/%s", rows, route.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					pgtest.Exec(b, route.conn, "select n, 'some text for a row' from generate_series(1, $1::int) n", rows)
				}
			})
		}
	}
}
