package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// The gaps lie between the cases, where only a worker would come across them. The oldest change gives the whole row again.
func TestGapsInTheAuditTrailAreKnownBeforeTheRun(t *testing.T) {
	t.Parallel()
	run := projecttest.Project{SQL: `
		create table orders (id int primary key, status text not null);
		insert into orders values (1, 'today');
		create table audit (at date, id int, old jsonb);
		insert into audit values ('2024-03-15', 9, '{"status": "gone"}'), ('2024-02-15', 1, null), ('2024-01-15', 1, '{"id": 1, "status": "first"}');
		create table logins (id int primary key); insert into logins values (1);`,
		Config: `
cases: {query: "select n as id, make_date(2024, n, 1) as at from generate_series(1, 4) n"}
human: [{kind: note, optional: true, query: select id as case_id from orders where false}]
role: {select: [orders]}
rewind:
  changes:
    - select at, 'orders' as table, 'u' as op, id as key, old from audit
    - select now() as at, 'logins' as table, 'u' as op, 1 as key, null as old # which the agent cannot reach`}.Replay(t, replay.Options{Workers: 2})

	for id, want := range map[string]string{"4": "match", "3": "match", "2": "invalid bad_history", "1": "match"} {
		if got := projecttest.Outcome(run.Case(t, id)); got != want {
			t.Errorf("case %s: got %s, want %s", id, got, want)
		}
	}
	warnings := run.Manifest.Warnings
	if len(warnings) != 2 || !strings.Contains(warnings[0], "orders (id = 9) at 2024-03-15T00:00:00Z finds no row") ||
		!strings.Contains(warnings[1], "orders (id = 1) at 2024-02-15T00:00:00Z") || !strings.Contains(warnings[1], "are invalid") {
		t.Errorf("got the warnings %q, want one for the missing row and one for the null", warnings)
	}
}

func TestTheRewindReachesViewsAndSparesSetupTables(t *testing.T) {
	t.Parallel()
	run := replayProbes(t, projecttest.Project{
		SQL: `
			create table orders as select now() as created_at;
			create materialized view totals as select count(*) as n from orders;
			create function total() returns bigint language sql security definer as 'select n from totals';`,
		Files: map[string]string{"agent.sql": "create table controls as select now() as created_at;"},
		Config: `
setup: [agent.sql]
rewind: {created: {"*": created_at}}
role: {select: [orders, controls], execute: [total]}`,
	}, []probe{
		{reason: "only the source's row is hidden", sql: "select count(*) from orders; select count(*) from controls", log: "0\n1"},
		{reason: "a materialized view behind a function is refreshed", sql: "select total()", log: "0"},
	})

	want := []recorder.Coverage{{Table: "controls", Rewind: recorder.AsToday, Setup: true}, {Table: "orders", Rewind: recorder.Trimmed}}
	if !slices.Equal(run.Manifest.Coverage, want) {
		t.Errorf("got the coverage %v, want %v", run.Manifest.Coverage, want)
	}
}
