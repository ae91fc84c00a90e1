package rewind

import (
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// timed gives t rows of (created_at, updated_at), on days of January 2024. The cases are on the 5th and the 10th, at noon.
func timed(rows string) string {
	return `create table t (id serial primary key, v text, created_at timestamptz, updated_at timestamptz);
		insert into t (created_at, updated_at) select ('2024-01-' || c)::timestamptz, ('2024-01-' || u)::timestamptz
		from (values ` + rows + `) r (c, u)`
}

func TestLaterRowsAndGrades(t *testing.T) {
	trimmed := config.Rewind{Created: map[string]string{"*": "created_at"}}
	conn := newDatabase(t)
	for _, test := range []struct {
		scenario
		grade recorder.Rewind
	}{
		{scenario{reason: "a new row that nothing hides", schema: timed(`('07', '07')`),
			warning: "1 row that was created after a case (by created_at)"}, recorder.AsToday},
		{scenario{reason: "only the newer case sees the row, and it changed after that", schema: timed(`('07', '12'), ('01', '06')`), rewind: trimmed,
			warning: "2 rows that were updated"}, recorder.Trimmed},
		{scenario{reason: "a row that was made and changed between two cases", schema: timed(`('06', '08'), ('01', '05 12:00'), ('11', '12')`),
			rewind: trimmed}, recorder.Trimmed},
		{scenario{reason: "Unix milliseconds", schema: "create table t as select 1705000000000 as updated_at",
			warning: "1 row that was updated"}, recorder.AsToday},
		{scenario{reason: "the user's SQL is trusted", schema: timed(`('01', '12')`),
			rewind: config.Rewind{SQL: queries("update t set v = null")}}, recorder.Trimmed},
		{scenario{reason: "an audited update", schema: timed(`('01', '12')`), audit: `('u', 1, '{"updated_at": "2024-01-01"}')`}, recorder.Exact},
		{scenario{reason: "an update behind the trail's back", schema: timed(`('01', '12'), ('01', '12')`),
			audit: `('u', 1, '{"updated_at": "2024-01-01"}')`, warning: "1 row that was updated"}, recorder.Trimmed},
		{scenario{reason: "a trail that leaves timestamps out", schema: timed(`('01', '12')`), audit: `('u', 1, '{"v": "then"}')`,
			warning: "t.updated_at are not taken back"}, recorder.Trimmed},
		{scenario{reason: "whatever the column's name", audit: `('u', 1, '{"v": "then"}')`, warning: "t.seen are not taken back",
			schema: plainTable + "alter table t add seen timestamptz default '2024-02-01 00:00:00.2Z', add due timestamptz default '2024-03-01'"},
			recorder.Trimmed},
		{scenario{reason: "or a lock's counter", audit: `('u', 1, '{"v": "then"}')`, warning: "t.lock_version are not taken back",
			schema: plainTable + "alter table t add lock_version int"}, recorder.Trimmed},
		{scenario{reason: "Prisma's spelling", schema: `create table t as select timestamp '2024-01-12' as "updatedAt"`,
			warning: "(by updatedAt)"}, recorder.AsToday},
		{scenario{reason: "a change whose row is not there", schema: plainTable, audit: `('u', 2, '{"v": "then"}')`,
			warning: "finds no row"}, recorder.Trimmed},
		{scenario{reason: "a value that is made up", schema: "create table t (id int primary key, v text not null)", audit: `('d', 1, '{}')`,
			warning: "no old value for v"}, recorder.Trimmed},
		{scenario{reason: "a value that is withheld", schema: plainTable, audit: `('u', 1, '{"v": "[FILTERED]"}')`,
			warning: "t.v are not taken back, as the trail withholds them"}, recorder.Trimmed},
	} {
		t.Run(test.reason, func(t *testing.T) {
			if err := conn.DeallocateAll(t.Context()); err != nil {
				t.Fatal(err)
			}
			plan, err := test.run(t, conn)
			if err != nil {
				t.Fatal(err)
			}
			if plan.spool, err = newSpool(); err != nil { // the scenario has used its own up, and closed it
				t.Fatal(err)
			}
			defer plan.Close()
			table := plan.tables.Tables[0]
			plan.moments = []time.Time{moment.AddDate(0, 0, -5), moment}
			if err := (Cursor{plan: plan}).WarnOfLaterRows(t.Context(), conn, plan.tables.Tables); err != nil {
				t.Fatal(err)
			}
			if len(plan.Warnings) != min(len(test.warning), 1) || !strings.Contains(strings.Join(plan.Warnings, ""), test.warning) {
				t.Errorf("got the warnings %q, want %q", plan.Warnings, test.warning)
			}
			if grade := plan.Coverage(table); grade != test.grade {
				t.Errorf("got the grade %q, want %q", grade, test.grade)
			}
		})
	}
}

func TestPairs(t *testing.T) {
	runScenarios(t, []scenario{
		{reason: "the first of a pair is the old value", schema: plainTable, rows: "(1,then)",
			rewind: changes(`('2024-02-01', '{v: [then, today]}', true)`, "at, old, pairs")},
		{reason: "a plain value is no pair", schema: plainTable, err: `no [old, new] pair for "v"`,
			rewind: changes(`('2024-02-01', '{v: then}', true)`, "at, old, pairs")},
	})
}
