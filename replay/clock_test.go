package replay_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestClockStartsAtTheCase(t *testing.T) {
	t.Parallel()
	replayProbes(t, projecttest.Project{SQL: readTestdata(t, "clock.sql"), Config: `
source: {dump: source.sql, timezone: Asia/Tokyo}
rewind:
  changes: ["select at, 'visits' as table, 'u' as op, id as key, old from audit"]
  created: {visits: made}
  sql: ["update seen set day = @at::date, hour = extract(hour from @at), clock = current_date"]
role: {select: [notes, today, refreshed, visits, seen], insert: [notes]}
compare: {ignore: ["db.notes.*"]}`}, []probe{
		{reason: "now is the case's moment, in the source's zone", sql: "select date_trunc('hour', now())", log: "2024-03-01 05:00:00+09"},
		{reason: "so are the other functions", log: "2024-03-01|2024-03-01|2024-03-01|2024-03-01",
			sql: "select clock_timestamp()::date, statement_timestamp()::date, transaction_timestamp()::date, timeofday()::date"},
		{reason: "and the keywords", log: "2024-03-01|2024-03-01|2024-03-01|5|5",
			sql: "select CURRENT_DATE, current_timestamp(0)::date, localtimestamp::date, extract(hour from localtime), extract(hour from current_time)"},
		{reason: "age counts from the case", sql: "select age(timestamp '2023-03-01')", log: "1 year"},
		{reason: "the clock ticks", log: "t", sql: "do $$ begin perform pg_sleep(0.02); end $$; select clock_timestamp() - now() >= '20 ms'"},
		{reason: "defaults follow it", log: "2024-03-01|2024-03-01|2024-03-01",
			sql: "insert into notes (id) values (1) returning made::date, stamped::date, day"},
		{reason: "views follow it", sql: "select * from today, refreshed", log: "2024-03-01|2024|2024-03-01"},
		{reason: "functions follow it", sql: "select day_in_plpgsql(), day_in_sql()", log: "2024-03-01|2024-03-01"},
		{reason: "a keyword within text is text", sql: "select 'current_date'", log: "current_date"},
		{reason: "changes and created read a time with no zone in the source's", sql: "select id, state from visits", log: "1|right"},
		{reason: "rewind.sql runs in that zone, on the case's clock", sql: "table seen", log: "2024-03-01|5|2024-03-01"},
		{reason: "the agent cannot set the clock", sql: "select replaydiff_set_clock(now())", log: "ERROR 42501", outcome: "differs denied"},
	})
}

func TestQueriesRunInTheSourcesZoneAtTheSnapshotsTime(t *testing.T) {
	t.Parallel()
	source := pgtest.New(t, "create table tickets as select 1 as id, timestamp '2024-07-01 00:30' as picked_up")
	pgtest.Exec(t, source.Conn, "alter database "+source.Name+" set timezone = 'Europe/Amsterdam'")
	run := projecttest.Project{URL: source.URL(), Agent: projecttest.SQL("select current_date"), Config: `
cases: {query: "select id, picked_up as at, extract(epoch from now())::bigint::text as now from tickets"}
human: [{kind: note, query: "select id as case_id, picked_up::timestamptz as due from tickets"}]`}.Replay(t, replay.Options{})

	result := run.Case(t, "1")
	if want := time.Date(2024, 6, 30, 22, 30, 0, 0, time.UTC); !result.At.Equal(want) {
		t.Errorf("the case is at %s, want %s", result.At, want)
	}
	if due := result.Human[0].Fields["due"]; due != "2024-07-01T00:30:00+02:00" {
		t.Errorf("the human query gives %v, want the time in Amsterdam's summer", due)
	}
	if result.Log != "2024-07-01\n" {
		t.Errorf("the agent's date is %q, want Amsterdam's", result.Log)
	}
	if want := strconv.FormatInt(run.Manifest.SnapshotAt.Round(time.Second).Unix(), 10); result.Input["now"] != want {
		t.Errorf("now() in the cases query is %v, want the snapshot's time %s", result.Input["now"], want)
	}
}
