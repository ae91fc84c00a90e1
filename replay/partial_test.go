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
