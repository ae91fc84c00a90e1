package replay_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

const maskSchema = `
create table staff (email text, name text, phone text);
insert into staff values ('sam@shop.test', 'Sam Stone', '+31 6 1234 5634'), ('kim@shop.test', 'Kim Keel', '+31 6 8765 4321');
create table tickets (id int primary key, at timestamptz, owner text, phone text, note text, reason text, due date, closed_by text);
insert into tickets select n, '2025-03-01 10:00Z', 'Sam Stone', '+31 6 1234 5634', 'Ask Sam at sam@shop.test', 'Fraud, twice', null, 'sam@shop.test'
from generate_series(1, 8) n;
update tickets set due = '2025-04-01' where id in (6, 7);`

// Cases 1 and 6 are faithful, and 6 and 7 write a column that is erased.
const maskConfig = `
postgres: {provider: local}
mask: {staff.email: email, staff.name: name, staff.phone: phone, tickets.note: text, tickets.reason: redact, tickets.due: "null"}
cases: {query: "select id, at from tickets where closed_by = 'sam@shop.test'"}
human:
- {kind: db.tickets.update, query: "select id as case_id, id, owner, phone, note, reason, due from tickets where owner is not null"}
rewind: {sql: ["update tickets set owner = null, phone = null, note = null, reason = null, due = null"]}
role: {select: [tickets, staff], update: [tickets]}
`

const maskAgent = `owner='Sam Stone' phone='+31 6 1234 5634' note='Ask Sam at sam@shop.test' reason='Fraud, twice' due=null
id=$(sed -E 's/.*"id": ?"?([0-9]).*/\1/' | head -1)
case $id in
2) owner='Kim Keel' ;;
3) phone='+31 6 8765 4321' ;;
4) note='Ask Sam at kim@shop.test' ;;
5) reason='Fraud, once' ;;
6) due="'2025-04-01'" ;;
7) due="'2025-04-02'" ;;
8) owner=$(psql -Atc "select name from staff where email = 'sam@shop.test'") ;;
esac
psql -c "update tickets set owner = '$owner', phone = '$phone', note = '$note', reason = '$reason', due = $due where id = $id"`

func TestAnErasedFieldIsNoWildcard(t *testing.T) {
	t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for the tests")
	run := projecttest.Project{
		SQL: `create table payees (id serial primary key, ticket text, iban text, made date default '2025-04-01');
			insert into payees (ticket, iban) values ('right', 'NL01'), ('unknown', 'NL02'), ('of another', 'NL03'), ('left out', 'NL04')`,
		Config: `
mask: {payees.iban: "null"}
cases: {query: "select ticket as id, date '2025-03-01' as at from payees"}
human: [{kind: db.payees.insert, query: "select ticket as case_id, ticket, iban from payees"}]
rewind: {created: {payees: made}}
role: {insert: [payees]}`,
		Agent: projecttest.Sh(`case $REPLAYDIFF_CASE in unknown) v="'XX'" ;; left*) v=null ;; *) v="'NL01'" ;; esac
			psql -c "insert into payees (ticket, iban) values ('$REPLAYDIFF_CASE', $v)"`),
	}.Replay(t, replay.Options{Workers: 1})
	for id, want := range map[string]differ.Verdict{
		"right": differ.Match, "unknown": differ.Differs, "of another": differ.Match, "left out": differ.Match,
	} {
		result := run.Case(t, id)
		listed := slices.ContainsFunc(result.Unjudged, func(u recorder.Unjudged) bool { return u.Reason == "masked" && u.Field == "iban" })
		if result.Verdict != want || !listed {
			t.Errorf("%s: got %s with %+v unjudged, want %s and the field listed", id, result.Verdict, result.Unjudged, want)
		}
	}
}

func TestMasksLeaveVerdictsAsTheyAre(t *testing.T) {
	t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for the tests")
	project := projecttest.Project{
		SQL: maskSchema, Config: maskConfig, Agent: []string{"sh", "agent.sh"}, Files: map[string]string{"agent.sh": maskAgent},
	}
	want := func(run projecttest.Run, matching ...string) {
		t.Helper()
		for _, result := range run.Results {
			verdict := differ.Differs
			if slices.Contains(matching, result.Case) {
				verdict = differ.Match
			}
			if result.Verdict != verdict {
				t.Errorf("case %s is %s: %v\n%s", result.Case, result.Verdict, result.Findings, result.Log)
			}
		}
		for id, note := range map[string]string{"7": "erased by the mask null", "8": "searched for a real value"} {
			if !slices.ContainsFunc(run.Case(t, id).Events, func(e recorder.Event) bool { return strings.Contains(e.Summary, note) }) {
				t.Errorf("case %s does not say %q", id, note)
			}
		}
	}
	want(project.Replay(t, replay.Options{Workers: 1}), "1", "6")

	dir := filepath.Join(t.TempDir(), "frozen")
	_, err := replay.TakeSnapshot(t.Context(), dir, replay.Options{Config: project.Write(t)})
	snapshotCheck(t, err)
	if text := frozenText(t, dir); strings.Contains(text, "shop.test") || strings.Contains(text, "Stone") {
		t.Errorf("the snapshot holds a real value:\n%s", text)
	}
	t.Setenv("REPLAYDIFF_MASK_SECRET", "")
	want(project.Replay(t, replay.Options{Snapshot: dir, Workers: 1}), "1")
}
