package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

const pooledSchema = `
	create domain cents as int check (value >= 0); -- for which pg_dump prepares a statement
	create table tickets (id int primary key, body text, created_at timestamptz, total cents);
	insert into tickets values (1, 'My cup is broken', '2025-03-01 10:00Z', 4700)`

const pooledConfig = `
postgres: {provider: local}
cases: {query: "select id, created_at as at from tickets where total = 4700"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]`

// sessionState needs the search_path to find its table, and shows whatever else a session could have been left with.
const sessionState = `select concat((select count(*) from tickets), (select count(*) from pg_prepared_statements),
	(select string_agg(name || '=' || setting, ' ' order by name) from pg_settings))`

func TestAPoolersOtherClientsNoticeNothing(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{
		"transaction":            "pool_mode = transaction\ndefault_pool_size = 3",
		"session":                "pool_mode = session",
		"session, with no reset": "pool_mode = session\nserver_reset_query =",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := startPgBouncer(t, pgtest.New(t, pooledSchema), settings)
			source := `source: {url: "` + url + `", where: {tickets: "set_config('work_mem', '77MB', false) <> ''"}}`
			dir := filepath.Dir(projecttest.Project{Config: source + pooledConfig}.Write(t))
			app := startClients(t, url)
			for _, args := range [][]string{
				{"init", "--source", url, "--config", "draft.yaml"}, {"check"}, {"run"}, {"snapshot", "--out", "frozen"},
			} {
				if out, err := replaydiffIn(t, dir, args...); err != nil {
					t.Fatalf("%s: %v\n%s", args[0], err, out)
				}
				app.awaitQueries(50)
			}
		})
	}
}

func TestAPoolerInStatementModeIsRefused(t *testing.T) {
	t.Parallel()
	url := startPgBouncer(t, pgtest.New(t, pooledSchema), "pool_mode = statement")
	dir := filepath.Dir(projecttest.Project{URL: url, Config: pooledConfig}.Write(t))
	app := startClients(t, url)
	if out, err := replaydiffIn(t, dir, "check"); err == nil || !strings.Contains(out, "Name the database's own host and port") {
		t.Errorf("got %v:\n%s", err, out)
	}
	app.awaitQueries(50)
}

func replaydiffIn(t *testing.T, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "replaydiff", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE="+promptExit)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// clients are the application. Each fails the test on an error, or on a session that is not as the first was.
type clients struct {
	t       *testing.T
	queries atomic.Int64
}

func startClients(t *testing.T, url string) *clients {
	c := &clients{t: t}
	first, err := askSession(url)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range 5 {
		running.Go(func() {
			for t.Context().Err() == nil && !t.Failed() {
				if state, err := askSession(url); err != nil || state != first {
					t.Errorf("a client of the pool got %v; its session is as at first: %t", err, state == first)
				}
				c.queries.Add(1)
				time.Sleep(40 * time.Millisecond)
			}
		})
	}
	return c
}

// askSession connects anew, so that in session mode too it comes by the sessions that others have used.
func askSession(url string) (state string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, sessionState, pgx.QueryExecModeSimpleProtocol).Scan(&state)
	return state, err
}

func (c *clients) awaitQueries(n int64) {
	for until := c.queries.Load() + n; c.queries.Load() < until && !c.t.Failed(); {
		time.Sleep(10 * time.Millisecond)
	}
}

// startPgBouncer returns the database's address through a pooler that ends with the test.
func startPgBouncer(t *testing.T, db pgtest.DB, settings string) string {
	t.Helper()
	program := needs.Program(t, "pgbouncer", "/usr/sbin/pgbouncer")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port, login := listener.Addr().(*net.TCPAddr).Port, db.Conn.Config()
	ini := filepath.Join(t.TempDir(), "pgbouncer.ini")
	text := fmt.Sprintf("[databases]\nshop = host=%s port=%d dbname=%s user=%s password=%s\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\nserver_round_robin = 1\n%s\n",
		login.Host, login.Port, db.Name, login.User, login.Password, port, settings)
	if err := os.WriteFile(ini, []byte(text), 0o600); err != nil || listener.Close() != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, ini)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	url := fmt.Sprintf("postgres://app@127.0.0.1:%d/shop?sslmode=disable", port)
	for range 200 {
		if _, err = askSession(url); err == nil {
			return url
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatalf("PgBouncer did not start: %v", err)
	return ""
}
