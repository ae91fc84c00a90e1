package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const leakConfig = `
cases: {query: "select id, timestamptz '2024-02-01' as at from tickets"}
human:
  - {kind: a, query: "select ticket as case_id, body from notes where ticket in ('visible', 'rewound')"}
  - {kind: b, query: "select ticket as case_id, body from calls"}
  - {kind: c, query: "select ticket as case_id, body, secret from notes where ticket = 'hidden column'"}
  - {kind: d, query: "select ticket as case_id, upper(body) as body from notes where ticket = 'computed'"}
  - {kind: e, query: "select ticket as case_id, body from notes where ticket = 'unchecked'", leak_check: false}
  - {kind: f, query: "select ticket as case_id from notes where ticket = 'bare row'"}
  - {kind: g, query: "select ticket as case_id, body from notes, divisors where ticket = 'failing' and 1 / n = 1"}
  - {kind: db.orders.update, query: "select ticket as case_id, id, new as fields from events"}
rewind:
  changes: ["select timestamptz '2024-03-01' as at, 'orders' as table, 'u' as op, id as key, old from events"]
  created: {notes: created_at}
  sql: [update divisors set n = 0]
role: {select: ["notes(ticket, body)", "orders(id, status, note, due, updated_at)"]}`

func TestLeakCheck(t *testing.T) {
	t.Parallel()
	run := projecttest.Project{SQL: readTestdata(t, "leak.sql"), Config: leakConfig, Agent: projecttest.Sh("echo ran")}.
		Replay(t, replay.Options{Workers: 1})

	for id, leak := range map[string]string{
		"visible":               "still returns rows",
		"bare row":              "still returns rows",
		"updated":               "already holds their update (status)",
		"time nearly equal":     "already holds their update (due, status)",
		"touched since":         "already holds their update (status, updated_at)",
		"time moved":            "",
		"touched before":        "",
		"failing":               "failed on the case's copy: division by zero",
		"rewound":               "",
		"hidden table":          "",
		"hidden column":         "",
		"computed":              "",
		"unchecked":             "",
		"update rewound":        "",
		"update partly rewound": "",
		"update hidden":         "",
	} {
		result := run.Case(t, id)
		outcome := projecttest.Outcome(result)
		if leak == "" && (outcome != "differs missing" || result.Log != "ran\n") {
			t.Errorf("%s: got %s with log %q, want the idle agent to be run and judged", id, outcome, result.Log)
		}
		if leak != "" && (outcome != "invalid leak" || result.Log != "" || !strings.Contains(result.Findings[0].Message, leak)) {
			t.Errorf("%s: got %s with log %q and %+v, want no run and a leak with %q", id, outcome, result.Log, result.Findings, leak)
		}
	}

	var unchecked []string
	for _, source := range run.Manifest.NotLeakChecked {
		unchecked = append(unchecked, source.Source+": "+source.Reason)
	}
	want := []string{
		"human[1] (b): it reads calls.body, which the role cannot",
		"human[2] (c): it reads notes.secret, which the role cannot",
		"human[3] (d): its field body is computed",
		"human[4] (e): leak_check is false",
	}
	if diff := cmp.Diff(want, unchecked); diff != "" {
		t.Errorf("sources that are not checked (-want +got):\n%s", diff)
	}
}

func TestAnAnswerThatWasNeverRewoundIsALeak(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		kind, fields string
		leak         bool
	}{
		"still null":            {"accounts.update", `{"id": 1, "note": null}`, true},
		"null, and touched":     {"accounts.update", `{"id": 1, "note": null, "updated_at": "2024-02-02"}`, true},
		"not null":              {"accounts.update", `{"id": 2, "note": null}`, false},
		"null is not recorded":  {"accounts.update", `{"id": 1, "active": true, "note": null}`, false},
		"cleared, beside more":  {"accounts.update", `{"id": 1, "active": true, "locked_at": null}`, true},
		"cleared, and rewound":  {"accounts.update", `{"id": 2, "active": true, "locked_at": null}`, false},
		"rewound to null":       {"accounts.update", `{"id": 1, "active": true, "held_at": null}`, false},
		"flag":                  {"accounts.update", `{"id": 1, "active": false}`, true},
		"flag, write only":      {"flags.update", `{"id": 1, "raised": true}`, true},
		"updated, gone since":   {"accounts.update", `{"id": 9, "active": true}`, true},
		"still deleted":         {"accounts.delete", `{"id": 9}`, true},
		"not deleted":           {"accounts.delete", `{"id": 1}`, false},
		"still deleted, no key": {"tags.delete", `{"name": "b"}`, true},
		"not deleted, no key":   {"tags.delete", `{"name": "a"}`, false},
		"still inserted":        {"accounts.insert", `{"id": 1, "active": false}`, true},
		"not inserted":          {"accounts.insert", `{"id": 9, "active": false}`, false},
	}
	sql := `create table accounts (id int primary key, active bool, note text, locked_at date, held_at date, updated_at date);
		insert into accounts values (1, false, null, null), (2, false, 'x', '2024-01-01');
		create table flags (id int primary key, raised bool); insert into flags values (1, true);
		create table tags as select 'a' as name;
		create table done (id text, kind text, fields jsonb);`
	for id, c := range cases {
		sql += fmt.Sprintf("insert into done values ('%s', 'db.%s', '%s');", id, c.kind, c.fields)
	}
	run := projecttest.Project{SQL: sql, Agent: projecttest.Sh("true"), Config: `
cases: {query: "select id, date '2024-02-01' as at from done"}
human: [{query: "select id as case_id, kind, fields from done", cleared: [locked_at, held_at]}]
rewind: {sql: ["update accounts set held_at = @at where id = 2"]}
role: {select: [accounts], update: [accounts, flags], delete: [accounts, tags]}`}.Replay(t, replay.Options{Workers: 1})
	for id, c := range cases {
		outcome := projecttest.Outcome(run.Case(t, id))
		if strings.HasPrefix(outcome, "invalid leak") != c.leak || !c.leak && outcome != "differs missing" {
			t.Errorf("%s: got %s, want a leak: %t", id, outcome, c.leak)
		}
	}
}
