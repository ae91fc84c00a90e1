package replay_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const cacheSection = "cache: {max_age: 1h}\n"

// The long note is stored out of line, and people is large enough that its dead rows would change how it is treated.
const cachedShop = maskSchema + `
create extension postgres_fdw;
create server elsewhere foreign data wrapper postgres_fdw;
create user mapping for public server elsewhere options (password 'Foreign-Password');
create table people (id int primary key, email text, note text);
alter table people alter note set storage external;
insert into people select n, 'person' || n || '@shop.test', case when n = 1 then repeat('Sam Stone wrote. ', 500) end
from generate_series(1, 14000) n;
create table notes (id serial primary key, made timestamptz default now());
insert into notes (made) values ('2020-01-01'), ('2025-03-02');
create table charges (id text, amount numeric, created timestamptz);
insert into charges values ('ch_1', 4700.0, '2025-01-01');
create table spare (n int); insert into spare values (7);`

const cachedConfig = `
mask: {staff.email: email, staff.name: name, staff.phone: phone, tickets.note: text, tickets.reason: redact, tickets.due: "null", people.email: email}
setup: [own.sql]
stripe: {charges: "select id, amount, 'eur' as currency, created from charges"}
cases: {query: "select id, at from tickets where closed_by = 'sam@shop.test'"}
human:
- {kind: db.tickets.update, query: "select id as case_id, id, owner, phone, note, reason, due from tickets where owner is not null"}
rewind: {created: {"*": made}, sql: ["update tickets set owner = null, phone = null, note = null, reason = null, due = null"]}
role: {select: [tickets, staff, people, notes, own], update: [tickets], insert: [notes]}
compare: {ignore: ["db.notes.*"]}
`

const cachedAgent = maskAgent + `
psql -At -c "insert into notes default values returning id" -c "select count(*), now()::date from notes" -c "table own" \
  -c "select id from people limit 1" -c "select datacl, datdba::regrole from pg_database where datname = current_database()" 2>&1
curl -sS -u "$STRIPE_API_KEY:" $STRIPE_API_BASE/v1/charges/ch_1 | grep -o '"amount": *[0-9]*'`

// A cachedProject has one config with a cache and one without.
type cachedProject struct {
	*testing.T
	dir, plain string
}

func newCachedProject(t *testing.T, project projecttest.Project) cachedProject {
	plain := project.Write(t)
	return cachedProject{T: t, dir: filepath.Dir(plain), plain: plain}
}

func (p cachedProject) edit(name, old, text string) {
	p.Helper()
	before, err := os.ReadFile(filepath.Join(p.dir, name))
	if snapshotCheck(p.T, err); !bytes.Contains(before, []byte(old)) {
		p.Fatalf("%s lacks %q", name, old)
	}
	snapshotCheck(p.T, os.WriteFile(filepath.Join(p.dir, name), bytes.Replace(before, []byte(old), []byte(text), 1), 0o600))
}

func (p cachedProject) uncached(options replay.Options) []string {
	p.Helper()
	options.Config, options.Workers = p.plain, 1
	return judgement(projecttest.Replay(p, options))
}

// wantCached replays with the cache, and looks for a step among its progress.
func (p cachedProject) wantCached(step string, options replay.Options, want []string) {
	p.Helper()
	text, err := os.ReadFile(p.plain)
	snapshotCheck(p.T, err)
	var steps string
	options.Config, options.Workers, options.Once = filepath.Join(p.dir, "cached.yaml"), 1, true
	options.Progress = func(step string) { steps += step + "\n" }
	snapshotCheck(p.T, os.WriteFile(options.Config, append(text, cacheSection...), 0o600))
	if diff := cmp.Diff(want, judgement(projecttest.Replay(p, options))); diff != "" || !strings.Contains(steps, step) {
		p.Errorf("want %q among the steps:\n%s\nand no difference (-uncached +cached):\n%s", step, steps, diff)
	}
}

// judgement has all of a run that does not depend on the time that it took.
func judgement(run projecttest.Run) []string {
	m := run.Manifest
	lines := append([]string{fmt.Sprint(m.ConfigHash, m.Snapshot, m.History, m.Coverage, m.Role)}, m.Warnings...)
	for _, r := range run.Results {
		lines = append(lines, fmt.Sprint(r.Case, projecttest.Outcome(r), r.Input, r.Problems, r.Unjudged, r.Doubts, len(r.Events)), r.Log)
		for _, action := range r.Human {
			lines = append(lines, fmt.Sprint(action.Kind, action.Fields, action.At.UTC()))
		}
		for _, finding := range r.Findings {
			lines = append(lines, finding.Fingerprint)
		}
	}
	return lines
}

func (p cachedProject) holdsNone(texts ...string) {
	p.Helper()
	dir, sawRows := filepath.Join(p.dir, ".replaydiff", "cache"), false
	snapshotCheck(p.T, filepath.WalkDir(dir, func(path string, f fs.DirEntry, err error) error {
		if err != nil || f.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				p.Errorf("%s holds %q", path, text)
			}
		}
		sawRows = sawRows || bytes.Contains(content, []byte(" wrote. "))
		return err
	}))
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 || !sawRows {
		p.Errorf("the cache is not private, or the search cannot see its rows: %v, %v", info, err)
	}
}

func TestACachedReplayEqualsAnUncachedOne(t *testing.T) {
	const secret = "a secret for the tests"
	t.Setenv("REPLAYDIFF_MASK_SECRET", secret)
	source := pgtest.New(t, cachedShop)
	admit := func(allowed bool) {
		pgtest.Exec(t, pgtest.Connect(t, source.Server, "postgres"), fmt.Sprint("alter database ", source.Name, " allow_connections ", allowed))
	}
	p := newCachedProject(t, projecttest.Project{
		URL: source.URL(), Config: cachedConfig, Agent: []string{"sh", "agent.sh"},
		Files: map[string]string{"agent.sh": cachedAgent, "own.sql": "create table own as select 1 as n, now() as made; alter table own drop made"},
	})
	all, one := replay.Options{}, replay.Options{Cases: []string{"6"}}
	wantAll, wantOne := p.uncached(all), p.uncached(one)
	if text := strings.Join(wantOne, "\n"); !strings.Contains(text, "6match") || !strings.Contains(text, "4700") || !strings.Contains(text, "decimals") {
		t.Fatalf("the case is to match by way of the masks' key, to read Stripe and to have its warning:\n%s", text)
	}
	p.wantCached("Keeping the copy", one, wantOne)
	admit(false)
	p.wantCached("Using the cached copy", all, wantAll)
	p.wantCached("Using the cached copy", one, wantOne)
	p.holdsNone("shop.test", "Stone", "Fraud", "1234 5634", "Foreign-Password", secret, source.Conn.Config().Password)

	// The new literal is masked by what the cache remembers.
	p.edit("replaydiff.yaml", "closed_by = 'sam@shop.test'", "closed_by <> 'kim@shop.test' and owner = 'Sam Stone' and id > 5")
	p.edit("replaydiff.yaml", `created: {"*": made}, `, "")
	p.edit("replaydiff.yaml", "people, notes", "notes")
	admit(true)
	wantAll = p.uncached(all)
	admit(false)
	p.wantCached("Using the cached copy", all, wantAll)

	admit(true)
	p.edit("replaydiff.yaml", "notes, own", "notes, own, spare")
	p.edit("agent.sh", "table own", "table spare")
	p.wantCached("it lacks the rows of spare", one, p.uncached(one))
}

func TestTheCacheHasTheHistoryOfStripeAndTheHelpDesk(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, name := range []string{"zendesk.jsonl", "stripe.jsonl"} {
		text, err := os.ReadFile(filepath.Join("..", "fixtures", "examples", "subscriptions", name))
		snapshotCheck(t, err)
		files[name] = string(text)
	}
	p := newCachedProject(t, projecttest.Project{
		Files: files, Agent: projecttest.Sh(`curl -sS -u "$STRIPE_API_KEY:" $STRIPE_API_BASE/v1/subscriptions?limit=1`),
		Config: `
helpdesk: {kind: zendesk, history: zendesk.jsonl, handoff: {tags: [needs_human]}}
stripe: {history: stripe.jsonl}
human: [{from: helpdesk}, {from: stripe}]`,
	})
	options := replay.Options{Last: 8}
	want := p.uncached(options)
	if text := strings.Join(want, "\n"); !strings.Contains(text, `"sub_`) || !strings.Contains(text, "body:") {
		t.Fatalf("the agent is to read a subscription, and a person to reply:\n%s", text)
	}
	p.wantCached("Keeping the copy", options, want)
	p.wantCached("Using the cached copy", options, want)
}

func TestTheCacheHasThePastOfAnyCase(t *testing.T) {
	t.Parallel()
	const plans = `create table plans (id int primary key, name text, email text);
		insert into plans values (1, '%s wrote. ', '%[1]s@shop.test'), (2, 'same', '%[1]s@shop.test');
		create table loose (n int); create table tickets (id text primary key, at timestamptz);`
	p := newCachedProject(t, projecttest.Project{
		SQL: fmt.Sprintf(plans, "today") + "insert into tickets values ('old', '2024-01-01 03:00Z'), ('new', '2024-03-01 03:00Z')",
		Files: map[string]string{
			"old/shop-2024-01-01T0200Z.sql": dumped(t, fmt.Sprintf(plans, "January")),
			"old/shop-2024-02-01T0200Z.sql": dumped(t, fmt.Sprintf(plans, "February")),
			"old/shop-2024-03-01T0200Z.sql": dumped(t, fmt.Sprintf(plans, "March")),
		},
		Config: `
cases: {query: select * from tickets}
human: [{kind: note, optional: true, query: select id as case_id from tickets where false}]
rewind: {backups: [{dump: "old/*.sql"}]}
mask: {plans.email: email}
role: {select: [plans]}`,
		Agent: projecttest.Sh(`psql -Atc "select * from plans order by id"`),
	})
	newer, older := replay.Options{Cases: []string{"new"}}, replay.Options{Cases: []string{"old"}}
	p.wantCached("Keeping the copy", newer, p.uncached(newer))
	want := p.uncached(older)
	if text := strings.Join(want, "\n"); !strings.Contains(text, "January") {
		t.Fatalf("the agent is to read the backup's row:\n%s", text)
	}
	p.wantCached("Using the cached copy", older, want)
	p.holdsNone("shop.test")

	frozen := replay.Options{Cases: older.Cases, Snapshot: filepath.Join(t.TempDir(), "frozen")}
	_, err := replay.TakeSnapshot(t.Context(), frozen.Snapshot, replay.Options{Config: p.plain})
	snapshotCheck(t, err)
	want = p.uncached(frozen)
	p.wantCached("Keeping the copy", frozen, want)
	p.wantCached("Using the cached copy", frozen, want)
}
