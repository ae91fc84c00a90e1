package replay_test

import (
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
		"failing":               "failed on the staged copy: division by zero",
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
