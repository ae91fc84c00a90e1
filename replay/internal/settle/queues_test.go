package settle_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// A jobCase is a way to queue a job, as testdata/serve.js has them. The person refunded the order, or for "later" queued the same job.
type jobCase struct{ how, outcome, says string }

var jobCases = []jobCase{
	{"now", "match", ""},
	{"flaky", "match", ""},
	{"broken", "differs missing refused", "the bank is closed"},
	{"clock", "match", ""},
	{"soon", "match", ""},
	{"later", "match", `"kind":"job.refund"`},
	{"now", "match", ""},
}

func shop(config string, cases []jobCase) projecttest.Project {
	project := projecttest.Project{Agent: projecttest.Go("call"), Config: config + `
cases: {query: "select id, at, '/' || how || '/' || id as path from cases"}
human:
  - {kind: db.orders.update, query: "select id as case_id, id, 'refunded' as status from cases where how <> 'later'"}
  - {kind: job.refund, optional: true,
     query: "select id as case_id, id::text as order, at + interval '72 hours' as run_at from cases where how = 'later'"}
`, SQL: `
create table public.orders (id int primary key, status text);
insert into public.orders select n, 'paid' from generate_series(0, 99) n;
create table public.cases (id int, how text, at timestamptz);
`}
	for i, c := range cases {
		project.SQL += fmt.Sprintf("insert into public.cases values (%d, '%s', timestamptz '2024-02-29 12:00Z' - %[1]d * interval '1 day');\n", i, c.how)
	}
	return project
}

func replayJobs(t *testing.T, config string, cases []jobCase) {
	t.Helper()
	run := shop(config, cases).Replay(t, replay.Options{Workers: 1})
	for i, c := range cases {
		want(t, c.how, run.Case(t, fmt.Sprint(i)), c.outcome, c.says)
	}
}

func testdata(t testing.TB, name string) string {
	return needs.Repository(t, "replay", "internal", "settle", "testdata", name)
}

func nodeCommand(t testing.TB, library string) string {
	needs.NodeModules(t, library, "pg")
	return fmt.Sprintf("command: [node, %q]", testdata(t, library+".js"))
}

// These make their tables as they start. Their cron would refund order 99.
func TestPgBoss(t *testing.T) {
	t.Parallel()
	replayJobs(t, "app: {shop: {"+nodeCommand(t, "pg-boss")+", ready: tcp}}", jobCases)
}

func TestGraphileWorker(t *testing.T) {
	t.Parallel()
	replayJobs(t, "app: {shop: {"+nodeCommand(t, "graphile-worker")+", ready: tcp}}", jobCases)
}

func TestRiver(t *testing.T) {
	t.Parallel()
	needs.Time(t)
	program := filepath.Join(t.TempDir(), "river")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-C", testdata(t, "river"), "-o", program).CombinedOutput(); err != nil {
		needs.Missing(t, fmt.Sprintf("this test needs the module of River: %v\n%s", err, output))
	}
	cases := append(slices.Clone(jobCases), jobCase{"snoozes", "match", ""})
	replayJobs(t, fmt.Sprintf("app: {shop: {command: [%q], ready: tcp}}", program), cases)
}

func TestBullMQThroughACommand(t *testing.T) {
	t.Parallel()
	needs.Program(t, "redis-server")
	replayJobs(t, fmt.Sprintf(`app:
  redis: {command: [redis-server, --port, "${PORT}", --bind, 127.0.0.1, --save, ""], ready: tcp}
  shop: {%s, ready: tcp}
settle: {command: [sh, %q]}`, nodeCommand(t, "bullmq"), testdata(t, "pending.sh")), jobCases[:2])
}

// The agent answers 202, works the queue itself, and polls it between the cases.
func TestAServedAgentWithAQueueOfItsOwn(t *testing.T) {
	t.Parallel()
	needs.NodeModules(t, "pg")
	cases := slices.Repeat(jobCases[:1], 5)
	project := shop(fmt.Sprintf(`agent: {command: [node, %q], serve: {path: /case, body: input}}
role: {select: [orders, oban_jobs], insert: [oban_jobs], update: [orders, oban_jobs]}
settle: {}`, testdata(t, "poller.js")), cases)
	project.SQL += "create table public.oban_jobs (id serial primary key, worker text, args jsonb, state text, errors jsonb[], queue text," +
		" scheduled_at timestamptz default now());"
	for _, result := range project.Replay(t, replay.Options{Workers: 1}).Results {
		want(t, "case "+result.Case, result, "match", "db.orders.update")
	}
}

// BenchmarkSettling gives the time from the last work of one case to the start of the next: settling, recording, undo and rewind together.
func BenchmarkSettling(b *testing.B) {
	config := "app: {shop: {" + nodeCommand(b, "graphile-worker") + `, ready: tcp}}
settle: {sql: ["select count(*) from orders where status is null"]}`
	prepared, err := replay.Prepare(b.Context(), replay.Options{Config: shop(config, slices.Repeat(jobCases[:1], 30)).Write(b), Workers: 1})
	if err != nil {
		b.Fatal(err)
	}
	var waits []float64
	var results []differ.Result
	for b.Loop() {
		results = nil
		if err := prepared.Run(b.Context(), func(r differ.Result) error { results = append(results, r); return nil }); err != nil {
			b.Fatal(err)
		}
		for i, r := range results[:len(results)-1] {
			waits = append(waits, float64(results[i+1].Started.Sub(r.Started))/float64(time.Millisecond)-r.Events[len(r.Events)-1].Millis)
		}
	}
	if err := prepared.Close(); err != nil {
		b.Fatal(err)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2], "median-ms/case")
}
