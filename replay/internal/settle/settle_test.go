package settle_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) {
	projecttest.Main(m, projecttest.Agents{"call": func(_ context.Context, c projecttest.Case) error {
		reply, err := http.Post(fmt.Sprint(os.Getenv("APP_SHOP_URL"), c.Input["path"]), "", nil)
		if err != nil {
			return err
		}
		return reply.Body.Close()
	}})
}

//go:embed testdata/schemas.sql
var schemas string

// A sqlCase is what the agent runs, the outcome, and a part of what the result says.
type sqlCase struct{ reason, sql, outcome, says string }

func sqlProject(config string, cases ...sqlCase) projecttest.Project {
	project := projecttest.Project{SQL: schemas, Agent: projecttest.SQL(), Config: config + `
source: {dump: source.sql, timezone: Asia/Tokyo}
cases: {query: "select id, timestamptz '2024-02-29 12:00Z' as at, sql from cases"}
human: [{kind: email, optional: true, query: "select id as case_id, 'ann@example.com' as to from cases where sql like '%mail%'"}]
role: {select: ["*", "boss9.*", "graphile13.*"], insert: ["*", "boss9.*", "graphile13.*"], update: ["*"]}
`}
	for i, c := range cases {
		project.SQL += fmt.Sprintf("insert into public.cases values (%d, $case$%s$case$);\n", i, c.sql)
	}
	return project
}

func replaySQL(t *testing.T, config string, cases ...sqlCase) {
	t.Helper()
	run := sqlProject(config, cases...).Replay(t, replay.Options{Workers: 2})
	for i, c := range cases {
		want(t, c.reason, run.Case(t, fmt.Sprint(i)), c.outcome, c.says)
	}
}

func want(t *testing.T, reason string, result differ.Result, outcome, says string) {
	t.Helper()
	told, err := json.Marshal([]any{result.Log, result.Findings, result.Unjudged, result.Agent})
	got := projecttest.Outcome(result)
	if err != nil || got != outcome || !strings.Contains(string(told), says) || strings.Contains(result.Log, "ERROR ") {
		t.Errorf("%s: want %s with %s, got %s: %s", reason, outcome, says, got, told)
	}
}

const (
	// The case's moment and a day, in UTC.
	tomorrow  = "'2024-03-01 12:00'"
	activeJob = `'{"job_class": "Refund", "arguments": [7], "executions": 0}'`
	retried   = `'{"job_class": "Refund", "arguments": [7], "executions": 1}'`
	handler   = `E'--- !ruby/object:Wrapper\njob_data:\n  job_class: Refund\n  arguments:\n  - 7\n  executions: 0\n'`
	forLater  = `"kind":"job.Refund","fields":{"args":[7],"run_at":"2024-03-01T12:00:00Z"}`
	timedOut  = "error timeout"
	solidJob  = "insert into solid_queue_jobs (class_name, arguments, scheduled_at) values ('Refund', "
)

func TestQueuesAreKnownByTheirTables(t *testing.T) {
	t.Parallel()
	replaySQL(t, "settle: {timeout: 400ms}", []sqlCase{
		{"production's jobs are gone", "select count(*) from oban_jobs, delayed_jobs", "match", `"0\n"`},
		{"bookkeeping is no action", "insert into oban_peers values ('a'); insert into boss9.version values (1); notify good_job", "match", ""},
		{"a table that is only called jobs is judged", "insert into jobs default values", "differs extra", "db.jobs.insert"},
		{"an audit trail is not, and that is said", "insert into versions (event) values ('update')", "match", "audit_trail"},

		{"pg-boss 9: due", "insert into boss9.job (name) values ('refund')", timedOut, "refund in pg-boss, which no worker has taken"},
		{
			"pg-boss 9: maintenance",
			"insert into boss9.job (name) values ('__pgboss__maintenance') returning extract(year from startafter)", "match", "9000",
		},
		{"pg-boss 9: failed", `insert into boss9.job (name, state, output) values ('r', 'failed', '{"message": "closed"}')`, "match refused", "closed"},
		{"Graphile 0.13: running", "insert into graphile13.jobs (task_identifier, locked_at) values ('r', now())", timedOut, "r in Graphile Worker."},
		{"Graphile 0.13: cron", `insert into graphile13.jobs (task_identifier, payload) values ('r', '{"_cron": {}}')`, "match", ""},

		{"Oban: later", "insert into oban_jobs (worker, args, scheduled_at) values ('Refund', '[7]', " + tomorrow + ")", "differs extra", forLater},
		{"Oban: cron", `insert into oban_jobs (worker, meta) values ('Refund', '{"cron": true}') returning state`, "match", "scheduled"},
		{"Oban: done", "insert into oban_jobs (worker, state) values ('Refund', 'completed')", "match", ""},
		{
			"Oban: a retry is due at once", "insert into oban_jobs (worker, state, errors, scheduled_at) values ('R', 'retryable', '{1}', " + tomorrow + ")",
			timedOut, "R in Oban, which no worker has taken",
		},

		{
			"GoodJob: later",
			"insert into good_jobs (serialized_params, scheduled_at) values (" + activeJob + ", " + tomorrow + ")", "differs extra", forLater,
		},
		{"GoodJob: retry", "insert into good_jobs (serialized_params, scheduled_at) values (" + retried + ", " + tomorrow + ")", timedOut, "no worker"},
		{"GoodJob: cron", "insert into good_jobs (serialized_params, cron_key) values (" + activeJob + ", 'nightly')", "match", ""},
		{
			"GoodJob: a failure stands beside what it may explain",
			"insert into good_jobs (serialized_params, finished_at, error) values (" + activeJob + ", now(), 'no mail')",
			"differs missing refused", "the agent did not. The job Refund in GoodJob failed for good",
		},

		{"Solid Queue: later", solidJob + activeJob + ", " + tomorrow + ")", "differs extra", forLater},
		{"Solid Queue: retry", solidJob + retried + ", " + tomorrow + ")", timedOut, "Refund in Solid Queue, which no worker"},
		{
			"Solid Queue: recurring", solidJob + activeJob + `, null); insert into solid_queue_ready_executions values (lastval());
			insert into solid_queue_recurring_executions values (lastval()); select count(*) from solid_queue_ready_executions`, "match", `"0\n"`,
		},

		{"Delayed Job: later", "insert into delayed_jobs (handler, run_at) values (" + handler + ", " + tomorrow + ")", "differs extra", forLater},
		{"Delayed Job: retry", "insert into delayed_jobs (handler, attempts, run_at) values (" + handler + ", 9, " + tomorrow + ")", timedOut, "no worker"},
		{
			"Delayed Job: ten failures are for good",
			"insert into delayed_jobs (handler, attempts) values (" + handler + ", 10)", "match refused", "job_failed",
		},
	}...)
}

func TestWithNothingToRunAJobTheCaseSaysSo(t *testing.T) {
	t.Parallel()
	replaySQL(t, "", []sqlCase{
		{
			"beside the finding that it may explain", "insert into oban_jobs (worker) values ('mail')",
			"differs extra missing", "the agent did not. The job mail was still due in Oban",
		},
		{"a job that may do anything is no match", "insert into oban_jobs (worker) values ('Refund')", "differs extra", `"reason":"job_due"`},
		{"production's backlog is not the case's", "insert into oban_peers values ('a'); select count(*) from oban_jobs", "match", `"1\n",[],null`},
		{"but a change to it is", "update oban_jobs set state = 'cancelled'", "differs extra", "db.oban_jobs.update"},
		{"later", "insert into delayed_jobs (handler, run_at) values (" + handler + ", " + tomorrow + ")", "differs extra", forLater},
	}...)
}

func TestATimeoutNamesWhatTheConfigCounts(t *testing.T) {
	t.Parallel()
	replaySQL(t, `settle:
  sql: ["select count(*) from outbox where not sent"]
  command: [sh, -c, 'echo a warning >&2; psql -Atc "select count(*) from outbox where sent is null"']
  timeout: 2s`, []sqlCase{
		{"nothing is left", "select 1", "match", ""},
		{"a query", "insert into outbox (sent) values (false)", timedOut + " extra", "settle.sql[0], which counts 1"},
		{"the command, with the worker's database", "insert into outbox default values", timedOut + " extra", "settle.command, which counts 1"},
	}...)
}

func TestCheckFindsABadSettle(t *testing.T) {
	t.Parallel()
	for section, says := range map[string]string{
		`sql: ["select id, sent from outbox"]`:      "one whole number",
		`sql: ["delete from outbox returning id"]`:  "read-only",
		`command: [sh, -c, "echo refused; exit 3"]`: `exit status 3). Its output was "refused"`,
		`command: ["true"]`:                         "printed no count",
		`command: [echo, sk_live_51abc]`:            "a live Stripe key",
		`timeout: 0s`:                               "no time to settle",
	} {
		config := sqlProject("settle: {"+section+"}", sqlCase{sql: "select 1"}).Write(t)
		_, err := replay.Check(t.Context(), replay.Options{Config: config})
		if text := fmt.Sprint(err); !strings.Contains(text, says) || !strings.Contains(text, "settle.") {
			t.Errorf("%s: want %q, got %v", section, says, err)
		}
	}
}
