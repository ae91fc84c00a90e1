package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

func TestAPartialCopySaysSoOnTheRunAndOnTheCase(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `
		create table orders (id int primary key, status text); insert into orders values (1, 'paid'), (2, 'paid');
		create view shown as table orders;
		create table logins (id int primary key, seen int); insert into logins values (1, 2);
		create table audit as select timestamptz '2024-06-01' as at, name, 1 as key, old::jsonb
		from (values ('orders', '{"status": "new"}'), ('logins', '{"seen": 1}')) as changes (name, old)`)
	run := projecttest.Project{
		Config: `
source: {url: "` + db.URL() + `", where: {orders: id = 1}}
cases: {query: "select 1 as id, date '2024-02-01' as at"}
human: [{kind: db.orders.update, query: "select 1 as case_id, 1 as id, 'new 1' as status"}]
rewind: {changes: ["select at, name as table, 'u' as op, key, old from audit"]}
role: {select: [shown, orders], update: [orders]}`,
		Agent: projecttest.SQL("update orders set status = status || ' ' || (select count(*) from shown) where id = 1"),
	}.Replay(t, replay.Options{})
	result := run.Results[0]
	partial := slices.DeleteFunc(result.Unjudged, func(u recorder.Unjudged) bool { return u.Reason != "partial_table" })
	if result.Verdict != differ.Match || len(partial) != 2 {
		t.Errorf("the case is %s, with %+v and the findings %+v", result.Verdict, partial, result.Findings)
	}
	if warnings := strings.Join(run.Manifest.Warnings, "\n"); !strings.Contains(warnings, "partial") || strings.Contains(warnings, "logins") {
		t.Errorf("the warnings should tell of orders, and not of a table that nothing reaches:\n%s", warnings)
	}
}

func TestACaseWhoseHistoryMayBeLeftOutIsDoubtful(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, `
		create table members (id int primary key, plan text); insert into members values (1, 'gold'), (2, 'gold');
		create table requests as select id, id as member_id, timestamptz '2024-01-01' + id * interval '30 days' as at from members;
		create table audit as select id, at + interval '1 minute' as at, '{"plan": "basic"}'::jsonb as old from requests`)
	for source, human := range map[string]string{
		"a query":       `{kind: db.members.update, query: "select id as case_id, id, 'gold' as plan from audit"}`,
		"from: changes": `{from: changes, about: {member_id: members}}`,
	} {
		run := projecttest.Project{
			Config: `
source: {url: "` + db.URL() + `", where: {audit: id = 2}}
cases: {query: "select *, at + interval '1 hour' as closed_at from requests", until: closed_at}
human: [` + human + `]
rewind: {changes: ["select at, 'members' as table, 'u' as op, id as key, old from audit"]}
role: {select: [members], update: [members]}`,
			Agent: projecttest.Sh("true"),
		}.Replay(t, replay.Options{})
		if hidden := run.Case(t, "1"); len(hidden.Doubts) != 1 || hidden.Doubts[0].Table != "audit" {
			t.Errorf("%s: the case whose row was left out is %s, with the doubts %+v", source, hidden.Verdict, hidden.Doubts)
		}
		if kept := run.Case(t, "2"); projecttest.Outcome(kept) != "differs missing" || kept.Doubtful() {
			t.Errorf("%s: the case whose row was kept is %s, with the doubts %+v", source, projecttest.Outcome(kept), kept.Doubts)
		}
	}
}
