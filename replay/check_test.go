package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// Both tables are sound at the newer case. Their gaps show only on the way back to the older one.
func TestCheckGradesByTheWholeTrail(t *testing.T) {
	t.Parallel()
	const cases = `cases: {query: "select 1 as id, date '2024-01-01' as at union all select 2, date '2024-03-01'"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
`
	source := pgtest.New(t, `
		create table sound (id int primary key, v int not null); insert into sound values (1, 2);
		create table broken (like sound including all); insert into broken values (1, 2);
		create table bypassed (id int primary key, updated_at date); insert into bypassed values (1, '2024-02-01'), (2, '2024-02-01');
		create view over_bypassed as table bypassed`)
	for _, test := range []struct {
		trail, readable, warning string
		invalid                  int
	}{
		{`('broken', null)`, "broken", "are invalid", 1},
		{`('bypassed', '{updated_at: 2023-12-01}')`, "over_bypassed", "bypassed has 1 row that was updated", 0},
	} {
		config := projecttest.Project{URL: source.URL(), Config: cases + `role: {select: [sound, ` + test.readable + `]}
rewind:
  changes:
    - |
      select date '2024-02-01' as at, 'update' as op, 1 as key, * from (values ('sound', '{v: 1}'), ` + test.trail + `) a ("table", old)`,
		}.Write(t)
		checkup, err := replay.Check(t.Context(), replay.Options{Config: config})
		if err != nil {
			t.Fatal(err)
		}
		m := checkup.Manifest
		want := []recorder.Coverage{{Table: test.readable, Rewind: recorder.Trimmed}, {Table: "sound", Rewind: recorder.Exact}}
		if !slices.Equal(m.Coverage, want) || len(checkup.Invalid) != test.invalid || !strings.Contains(strings.Join(m.Warnings, ""), test.warning) {
			t.Errorf("%s: got the coverage %v, the invalid cases %v and the warnings %q", test.readable, m.Coverage, checkup.Invalid, m.Warnings)
		}
	}
}

func TestCheckWarnsOfGapsInStripe(t *testing.T) {
	t.Parallel()
	config := projecttest.Project{SQL: `
		create table refunds (ticket int, charge text, amount int, created timestamptz);
		insert into refunds values (1, 'ch_1', 5, '2024-01-31'), (2, 'ch_2', 5, '2024-01-31'), (null, 'ch_2', 5, '2024-02-02')`, Config: `
cases: {query: "select generate_series(1, 2) as id, date '2024-02-01' as at"}
human:
  - {kind: refund, query: "select ticket as case_id, charge, amount from refunds where ticket is not null"}
  - {kind: subscription.cancel, query: "select 1 as case_id, 'sub_1' as subscription"}
stripe:
  charges: select distinct charge as id, 100 as amount, 'eur' as currency, date '2024-01-01' as created from refunds
  refunds: select charge, amount, created from refunds`}.Write(t)
	checkup, err := replay.Check(t.Context(), replay.Options{Config: config})
	if err != nil {
		t.Fatal(err)
	}
	warnings := checkup.Manifest.Warnings
	if len(warnings) != 2 || !strings.Contains(warnings[0], "case 1 starts (1 in all)") || !strings.Contains(warnings[1], "stripe.subscriptions") {
		t.Errorf("got the warnings %q, want one for the early refund and one for the subscriptions", warnings)
	}
}
