package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// project loads a config whose source section has some further keys.
func project(t *testing.T, source Source, keys, sections string) *config.Config {
	t.Helper()
	from := fmt.Sprintf("url: %q", source.URL)
	if source.URL == "" {
		from = fmt.Sprintf("dump: %q", source.Dump)
	}
	text := fmt.Sprintf("version: 1\nsource: {%s, %s}\npostgres: {provider: local}\nagent: {command: [sh]}\n%s\n", from, keys, sections)
	if !strings.Contains(sections, "human:") {
		text += "cases: {query: select 1}\nhuman: [{kind: refund, query: select 1}]"
	}
	path := filepath.Join(t.TempDir(), "replaydiff.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	cfg, err := config.Load(path)
	must(t, err)
	return cfg
}

func copyProject(t *testing.T, cfg *config.Config, snapshot string) (copied, error) {
	t.Helper()
	c := copied{DB: pgtest.DB{Name: pgtest.Name("copy"), Server: pgtest.Server(t)}}
	data, err := Open(t.Context(), cfg, snapshot)
	must(t, err)
	if c.Info, err = data.Whole.CopyTo(t.Context(), c.Server, c.Name, Options{}); err == nil {
		c.Conn = pgtest.Connect(t, c.Server, c.Name)
	}
	return c, err
}

const filterable = `
	create table people (id int primary key, email text, joined timestamptz, twice int generated always as (id * 2) stored);
	insert into people values (1, 'old@corp.example', now() - interval '1 year'), (2, 'new@corp.example', now()), (3, 'x@corp.example', null);
	create table notes (person int references people on delete cascade, body text);
	insert into notes values (1, 'write to old@corp.example'), (2, 'none');
	create table visits (id int, person int references people) partition by range (id);
	create table early partition of visits for values from (0) to (10);
	create table late partition of visits default;
	insert into visits values (1, 1), (2, 2), (11, 1), (12, 3);
	create view first_person as select min(id) as id from people;
	create sequence numbers`

const someRows = `where: {people: "joined > now() - interval '90 days';", visits: "visits.person = (table first_person) -- who is left out"}`

func TestWhereCopiesOnlyItsRows(t *testing.T) {
	db := pgtest.New(t, filterable)
	check := func(t *testing.T, c copied) {
		want(t, c.Conn, "select array_agg(twice) from people", "{4}")
		want(t, c.Conn, "select array_agg(id order by id) from visits", "{1,11}")
		want(t, c.Conn, "select count(*) from notes where body not like '%old@%'", "2") // the masks know of the person who is left out
		for _, sql := range []string{"insert into notes values (1)", "insert into visits values (3, 9)"} {
			if _, err := c.Conn.Exec(t.Context(), sql); serverError(err).Code != foreignKeyViolation {
				t.Errorf("%s gave %v, so a foreign key is not in force", sql, err)
			}
		}
		pgtest.Exec(t, c.Conn, "delete from people")
		want(t, c.Conn, "select array_agg(person) from notes", "{1}")
		if diff := cmp.Diff([]string{"early", "late", "people", "visits"}, c.Partial); diff != "" {
			t.Errorf("Partial (-want +got):\n%s", diff)
		}
		wantText(t, strings.Join(c.Warnings, "\n"), "partial, for the agent and for the config's queries: people, visits")
	}
	const sections = `role: {select: ["*"]}` + "\nmask: {people.email: email}"
	eachWay(t, db, func(t *testing.T, source Source) {
		c, err := copyProject(t, project(t, source, someRows, sections), "")
		must(t, err)
		check(t, c)
	})
	t.Run("one connection, and a snapshot", func(t *testing.T) {
		reader, address := newReader(t, db)
		pgtest.Exec(t, db.Conn, "grant pg_read_all_data to "+reader+"; alter role "+reader+" connection limit 3")
		cfg, dir := project(t, Source{URL: address}, someRows, sections), t.TempDir()
		data, err := Open(t.Context(), cfg, "")
		must(t, err)
		_, _, err = data.Freeze(t.Context(), pgtest.OwnServer(t), dir)
		must(t, err)
		c, err := copyProject(t, cfg, dir)
		must(t, err)
		check(t, c)
	})
}

func TestAConditionOnlyReadsAndNotForLong(t *testing.T) {
	db := pgtest.New(t, filterable)
	before, dump := pgtest.Checksum(t, db.Conn), pgDump(t, db)
	defer func(usual time.Duration) { conditionTime = usual }(conditionTime)
	conditionTime = time.Second
	for where, complaint := range map[string]string{
		`people: "nextval('numbers') > 0"`:                            "read-only transaction",
		`people: "true)) to stdout; commit; delete from notes; (((1"`: "syntax error",
		`people: "true); commit; delete from notes; select (1"`:       "multiple commands",
		`people: "pg_sleep(60) is null"`:                              "it has 1s for people",
		`first_person: "true"`:                                        `no table "first_person"`,
	} {
		for _, source := range []Source{{URL: db.URL()}, {Dump: dump}} {
			_, err := copyProject(t, project(t, source, "where: {"+where+"}", `role: {select: ["*"]}`), "")
			wantError(t, err, "source.where", complaint)
		}
	}
	if pgtest.Checksum(t, db.Conn) != before {
		t.Error("the source changed")
	}
}

func TestAllRowsAreFromOneMoment(t *testing.T) {
	db := pgtest.New(t, `
		create table first as select n, repeat('x', 1000) from generate_series(1, 50) n;
		create table second as select 1 as n`)
	pgtest.Exec(t, db.Conn, "select pg_advisory_lock(1)")
	cfg := project(t, Source{URL: db.URL()}, `where: {first: "pg_advisory_xact_lock_shared(1) is not null"}`, `role: {select: ["*"]}`)
	go func() {
		awaitCount(t, db, "select count(*) from pg_locks where locktype = 'advisory' and not granted and objid = 1", 1)
		pgtest.Exec(t, db.Conn, "insert into second values (2)")
		pgtest.Exec(t, db.Conn, "select pg_advisory_unlock(1)")
	}()
	c, err := copyProject(t, cfg, "")
	must(t, err)
	want(t, c.Conn, "select count(*) from second", "1")
}

func TestAConditionOnADumpReadsTheDumpsClock(t *testing.T) {
	got := asOf("a > NOW() and b = current_date and snow()", time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC))
	if want := "a > ('2024-01-02T00:00:00Z'::timestamptz) and b = ('2024-01-02T00:00:00Z'::timestamptz::date) and snow()"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// rowCounter is a past that notes how many people it would have compared with older copies.
type rowCounter struct{ people int }

func (*rowCounter) Identity() string { return "" }

func (r *rowCounter) Add(ctx context.Context, to *Unmasked) ([]string, error) {
	return nil, to.target.admin.QueryRow(ctx, "select count(*) from people").Scan(&r.people)
}

func TestRowsThatAreLeftOutDoNotPassForDeleted(t *testing.T) {
	db, past := pgtest.New(t, filterable), new(rowCounter)
	data, err := Open(t.Context(), project(t, Source{URL: db.URL()}, someRows, `role: {select: [notes]}`), "")
	must(t, err)
	data.AddPast(past)
	name := pgtest.Name("copy")
	_, err = data.Whole.CopyTo(t.Context(), db.Server, name, Options{})
	must(t, err)
	if past.people != 3 {
		t.Errorf("the past was found from %d of the 3 people", past.people)
	}
	want(t, pgtest.Connect(t, db.Server, name), "select array_agg(id) from people", "{2}")
}
