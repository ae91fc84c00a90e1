package replay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const servedAgent = `agent: {command: ["${REPLAYDIFF_BIN}", -served-agent], serve: {path: /cases}}`

func init() {
	if slices.Contains(os.Args, "-served-agent") {
		log.Fatal(serveCases())
	}
}

// serveCases runs each case's SQL on a pool of one connection, which it never checks, as node-postgres does not.
func serveCases() error {
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL") + "&pool_max_conns=1")
	if err != nil {
		return err
	}
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		fmt.Println("connected")
		_, err := conn.Exec(ctx, "set application_name = pool")
		return err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return err
	}
	http.HandleFunc("POST /cases", func(w http.ResponseWriter, r *http.Request) {
		var c struct{ Input struct{ SQL string } }
		if err = json.NewDecoder(r.Body).Decode(&c); err == nil {
			err = serveCase(pool, c.Input.SQL)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}

func serveCase(pool *pgxpool.Pool, sql string) error {
	state := filepath.Join(os.Getenv("REPLAYDIFF_STATE_DIR"), "checkpoint")
	if err := os.Mkdir(state, 0o700); err != nil {
		return err
	}
	switch sql {
	case "exit":
		os.Exit(3)
	case "gateway":
		fmt.Print(os.Getenv("STRIPE_API_BASE"))
		_, err := pool.Exec(context.Background(), "select")
		return err
	case "begin":
		_, err := pool.Begin(context.Background())
		return err
	}
	var value string
	err := pool.QueryRow(context.Background(), sql).Scan(&value)
	fmt.Println(value)
	return err
}

// casesOf gives a project one case a day, newest first from 2024-02-29, with these inputs under the name sql. The human did nothing.
func casesOf(project projecttest.Project, inputs ...string) projecttest.Project {
	project.SQL += "\ncreate table public.cases (id int, sql text);\n"
	for i, input := range inputs {
		project.SQL += fmt.Sprintf("insert into public.cases values (%d, $case$%s$case$);\n", i, input)
	}
	project.Config += `
cases: {query: "select id, timestamptz '2024-02-29 12:00Z' - id * interval '24 hours' as at, sql from public.cases"}
human: [{kind: note, optional: true, query: select id as case_id from public.cases where false}]`
	return project
}

func TestAServedAgentKeepsItsPoolAndNothingElse(t *testing.T) {
	t.Parallel()
	const look = `select concat_ws(' ', current_date, current_setting('application_name'), (select count(*) from notes),
		(select count(*) from pg_locks where locktype = 'advisory'))`
	probes := []probe{
		{"the first case starts the agent", look, "connected\n2024-02-29 pool 0 0", "match"},
		{"a write is this case's", "insert into notes values (1) returning 'ok'", "ok", "differs extra"},
		{"a lock is taken", "select pg_try_advisory_lock(1)::text", "true", "match"},
		{"the prepared statement and the pool's setting last; the row, the lock and the clock do not", look, "2024-02-26 pool 0 0", "match"},
		{"a failure is an error", "select (1 / 0)::text", "", "error agent_error"},
		{"and is followed by a restart", look, "connected\n2024-02-24 pool 0 0", "match"},
		{"so is a death", "exit", "", "error agent_error"},
		{"an open transaction is work that would be lost", "begin", "connected", "error agent_error"},
		{"and the agent starts afresh", look, "connected\n2024-02-21 pool 0 0", "match"},
	}
	var inputs []string
	for _, p := range probes {
		inputs = append(inputs, p.sql)
	}
	run := casesOf(projecttest.Project{
		SQL:    "create table public.notes (id int primary key);",
		Config: "role: {select: [notes], insert: [notes]}\n" + servedAgent,
	}, inputs...).Replay(t, replay.Options{Workers: 1})
	for i, p := range probes {
		result := run.Case(t, fmt.Sprint(i))
		if got := projecttest.Outcome(result); got != p.outcome || strings.TrimSpace(result.Log) != p.log {
			t.Errorf("%s: got %s, log %q and %+v", p.reason, got, result.Log, result.Problems)
		}
	}
}

func TestWorkBetweenCasesFailsBoth(t *testing.T) {
	t.Parallel()
	project := casesOf(projecttest.Project{Config: servedAgent}, "gateway", "gateway", "gateway", "gateway")
	project.SQL, project.URL = "", pgtest.New(t, project.SQL).URL()
	prepared, err := replay.Prepare(t.Context(), replay.Options{Config: project.Write(t), Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer prepared.Close()
	var verdicts []differ.Verdict
	err = prepared.Run(t.Context(), func(result differ.Result) error {
		verdicts = append(verdicts, result.Verdict)
		if result.Case != "0" {
			return nil
		}
		// A result is held for one case, so this is between the second and the third.
		reply, err := http.PostForm(strings.TrimSuffix(result.Log, "connected\n")+"/v1/refunds", nil)
		if err != nil {
			return err
		}
		return reply.Body.Close()
	})
	if got := fmt.Sprint(verdicts); err != nil || got != "[match error error match]" {
		t.Errorf("got %s, %v", got, err)
	}
}
