package replay_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pasttest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// dumped returns what pg_dump makes of some SQL.
func dumped(t *testing.T, sql string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump")
	pasttest.Dump(t, pgtest.New(t, sql), path, append(args, "--no-owner")...)
	text, err := os.ReadFile(path)
	snapshotCheck(t, err)
	return string(text)
}

func wantWarnings(t *testing.T, run projecttest.Run, parts ...string) {
	t.Helper()
	all := strings.Join(run.Manifest.Warnings, "\n")
	for _, part := range parts {
		if !strings.Contains(all, part) {
			t.Errorf("no warning has %q:\n%s", part, all)
		}
	}
}

func TestBackupsFromBeforeAMigration(t *testing.T) {
	t.Parallel()
	const before = `
		create table clients (id int primary key, name text, town text, fax text, level text, price text);
		insert into clients values (1, 'Ann', 'Gent', 'x', '1', 'dear'), (2, 'Bob', 'Luik', 'y', '2', '3'), (3, 'Cas', 'Mons', 'z', '3', '3');
		create table codes (code text primary key, meaning text); insert into codes values ('a', 'first'), ('b', 'second'), ('c', 'third');
		create table gone (id int); create table loose (n int); insert into loose values (1);
		create table users (id int primary key, name text, created_at timestamptz); insert into users values (1, 'Old', '2020-01-01');`
	run := replayProbes(t, projecttest.Project{
		SQL: `
			create table customers (id bigint primary key, name text, city text, level int, price int, vip bool);
			insert into customers values (1, 'Ann', 'Brugge', 9, 5, true), (2, 'Bob', 'Luik', 2, 3, false), (3, 'Cas', 'Mons', 3, 3, false);
			create table codes (id text not null unique, meaning text); insert into codes values ('a', 'later'), ('b', 'second');
			create table added (id int primary key, created_at timestamptz); insert into added values (1, '2024-02-15'), (2, '2024-03-15');
			create table loose (n int); insert into loose values (2);
			create table users (id int primary key, name text, created_at timestamptz);
			insert into users values (1, 'New', '2020-01-01'), (2, 'Support agent', '2025-01-01'), (3, 'Other', '2025-01-01');`,
		Files: map[string]string{
			"old/shop-2024-02-01T0200Z.sql": dumped(t, strings.Replace(before, "'3', '3')", "'3', '3'), (4, 'Dan', 'Spa', '', '4', '4')", 1)),
			// No case is next to it, so it is not read.
			"old/shop-2024-01-01T0200Z.sql": "-- PostgreSQL database dump\ncut short",
		},
		Config: `
rewind: {backups: [{dump: "old/*.sql"}], created: {"*": created_at}, keep: {users: "name = 'Support agent'"}}
role: {select: [customers, codes, added, loose, users]}`,
	}, []probe{
		{reason: "a renamed table, with renamed and retyped columns", sql: "select city || level from customers where id = 1", log: "Gent1"},
		{reason: "unfit and added columns stay", sql: "select price || ' ' || vip from customers where id = 1", log: "5 true"},
		{reason: "a deleted row comes back", sql: "select name from customers where id = 4", log: "Dan"},
		{reason: "a renamed key that is only unique", sql: "select meaning from codes where id = 'a'", log: "first"},
		{reason: "a new table's rows are dated", sql: "select id from added", log: "1"},
		{reason: "a table with no key stays", sql: "select n from loose", log: "2"},
		{reason: "a kept row is not hidden", sql: "select string_agg(name, ',' order by id) from users", log: "Old,Support agent"},
	})
	wantWarnings(t, run, "former clients", "former town", "former code",
		"customers.vip was added", "customers.price", "loose has no key", "no table added")
	want := []recorder.Coverage{
		{Table: "added", Rewind: recorder.FromBackups}, {Table: "codes", Rewind: recorder.FromBackups},
		{Table: "customers", Rewind: recorder.Trimmed},
		{Table: "loose", Rewind: recorder.AsToday}, {Table: "users", Rewind: recorder.FromBackups},
	}
	if !slices.Equal(run.Manifest.Coverage, want) {
		t.Errorf("got the coverage %v, want %v", run.Manifest.Coverage, want)
	}
}

func TestTheAuditTrailWinsOverARestoredServer(t *testing.T) {
	t.Parallel()
	const tables = "create table audited (id int primary key, v text); create table plain (like audited including all);"
	restored := pgtest.New(t, tables+"insert into audited values (1, 'backup'), (2, 'backup'); insert into plain table audited")
	replayProbes(t, projecttest.Project{
		SQL: tables + "insert into audited values (1, 'today'), (2, 'today'); insert into plain table audited;",
		Config: fmt.Sprintf(`
rewind:
  backups: [{url: %q, at: 2024-02-01T00:00:00Z}]
  changes:
    - select date '2024-03-05' as at, 'audited' as table, 'u' as op, id as key, jsonb_build_object('v', 'trail') as old from audited
  keep: {audited: id = 2, plain: id = 2}
role: {select: [audited, plain]}`, restored.URL()),
	}, []probe{
		{reason: "the trail's table", sql: "select v from audited order by id", log: "trail\ntoday"},
		{reason: "the other table", sql: "select v from plain order by id", log: "backup\ntoday"},
	})
}

const deskTables = `
	create table tickets (id int primary key, status text not null default 'new', tag text, body text,
		created_at timestamptz, updated_at timestamptz);
	create table orders (id int primary key, status text not null default 'paid', note text, created_at timestamptz);`

func TestAnswersInNewRowsGoBackToTheirDefaults(t *testing.T) {
	t.Parallel()
	run := projecttest.Project{
		SQL: deskTables + `
			insert into tickets values
				(0, 'solved', null, 'too old', '2024-04-01 09:00Z', '2024-04-01 11:00Z'),
				(1, 'solved', 'refund', 'first', '2024-05-02 09:00Z', '2024-05-02 11:00Z'),
				(2, 'solved', 'robot', 'second', '2024-05-03 09:00Z', '2024-05-03 11:00Z');
			insert into orders values (1, 'refunded', 'gift', '2024-05-02 08:00Z');`,
		Files: map[string]string{"old.sql": deskTables},
		Config: `
cases: {query: "select id, created_at + interval '1 hour' as at from tickets"}
human:
  - {kind: db.tickets.update, query: "select id as case_id, id, status, nullif(tag, 'robot') as tag from tickets"}
  - {kind: db.orders.update, query: "select 1 as case_id, 1 as id, 'refunded' as status"}
rewind: {backups: [{dump: old.sql, at: 2024-05-01T00:00:00Z}], created: {"*": created_at}}
role: {select: [tickets, orders]}`,
		Agent: projecttest.SQL("select concat_ws(' ', id, status, tag, body) from tickets where id > 0 order by id;" +
			"select status || note from orders"),
	}.Replay(t, replay.Options{Workers: 1})
	for id, want := range map[string]string{"1": "1 new first\npaidgift", "2": "1 solved refund first\n2 new second\nrefundedgift"} {
		if got := strings.TrimSpace(run.Case(t, id).Log); got != want {
			t.Errorf("case %s saw %q, want %q: %+v", id, got, want, run.Case(t, id).Findings)
		}
	}
	if got := projecttest.Outcome(run.Case(t, "0")); got != "invalid bad_history" {
		t.Errorf("the case before the oldest backup is %s", got)
	}
	wantWarnings(t, run, "the cases before it (1 of 3) are invalid")
}

func TestBackupsAreMaskedAndFrozen(t *testing.T) {
	t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for this test alone")
	const tables = `create table people (email text primary key, name text, aliases text[], extra jsonb, pin int);
		create table notes (id int primary key, body text); insert into notes values (1, 'Wilhelmina Oudenaarde wrote from zed@old.example.org');`
	config := projecttest.Project{
		SQL: tables + `insert into people values ('wil@real.example.org', 'Wilhelmina Nieuwland', null, null, 1);`,
		Files: map[string]string{"2024-02-01.sql": dumped(t, tables+`insert into people values
			('wil@real.example.org', 'Wilhelmina Oudenaarde', '{Wilhelmina Oudenaarde}', '{"was": "zed@old.example.org"}', 987654),
			('zed@old.example.org', 'Zebedeus Verdwenen', null, 'null', 987654)`)},
		Config: `
cases: {query: "select 1 as id, date '2024-03-01' as at"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
rewind: {backups: [{dump: 2024-02-01.sql}]}
mask: {people.email: email, people.name: name, people.pin: "null"}
role: {select: [people, notes]}`,
		Agent: projecttest.SQL(`select count(*) from people a, people b, notes
			where body = a.name || ' wrote from ' || b.email and a.aliases[1] = a.name and a.extra ->> 'was' = b.email and b.extra = 'null';
			select p::text from people p order by email; select body from notes`),
	}.Write(t)
	direct := projecttest.Replay(t, replay.Options{Config: config}).Case(t, "1").Log
	dir := filepath.Join(t.TempDir(), "snapshot")
	_, err := replay.TakeSnapshot(t.Context(), dir, replay.Options{Config: config})
	snapshotCheck(t, err)
	snapshotCheck(t, os.Remove(filepath.Join(filepath.Dir(config), "2024-02-01.sql")))
	frozen := projecttest.Replay(t, replay.Options{Config: config, Snapshot: dir}).Case(t, "1").Log
	if frozen != direct || !strings.HasPrefix(direct, "1\n") {
		t.Errorf("want the same stand-ins in each place, and from the snapshot too; got\n%s\nand\n%s", direct, frozen)
	}
	file, err := os.Open(filepath.Join(dir, "data.sql.gz"))
	snapshotCheck(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	snapshotCheck(t, err)
	stored, err := io.ReadAll(unzipped)
	snapshotCheck(t, err)
	for _, secret := range []string{"Oudenaarde", "Verdwenen", "zed@old", "wil@real", "987654"} {
		if strings.Contains(direct+string(stored), secret) {
			t.Errorf("%s is in the rows or in the snapshot", secret)
		}
	}
}

func TestBadBackupsAreNamed(t *testing.T) {
	t.Parallel()
	shop := func(made string) string {
		return `create table orders (id int primary key, created_at timestamptz); create table items (id int primary key);
			insert into orders select n, '` + made + `' from generate_series(1, 2000) n;`
	}
	good, archive := dumped(t, shop("2020-01-01")), dumped(t, shop("2020-01-01"), "-Fc")
	const one, other = "b/2024-02-01T0200Z", "b/2024-03-02T0200Z"
	for reason, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"cut short":        {map[string]string{one: good[:len(good)/2]}, "cut short"},
		"damaged":          {map[string]string{one: archive[:len(archive)-2000] + strings.Repeat("x", 500) + archive[len(archive)-1500:]}, "damaged"},
		"no rows":          {map[string]string{one: dumped(t, shop("2020-01-01"), "--exclude-table-data=orders")}, "lacks the rows of orders"},
		"a table left out": {map[string]string{one: good, other: dumped(t, shop("2020-01-01"), "-T", "items")}, other + " does not"},
		"other tables":     {map[string]string{one: dumped(t, "create table posts (id int)")}, "another database"},
		"other rows":       {map[string]string{one: dumped(t, shop("2021-01-01"))}, "another database"},
		"one time":         {map[string]string{one: good, one + ".sql": good}, "the same time"},
		"no time":          {map[string]string{"b/latest": good}, "no time"},
		"too new":          {map[string]string{"b/2099-01-01": good}, "newer than the source"},
		"no file":          {nil, "no file or folder matches"},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			_, err := projecttest.Project{SQL: shop("2020-01-01"), Files: test.files, Config: `
cases: {query: "select 1 as id, date '2024-03-01' as at"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
rewind: {backups: [{dump: "b/*"}]}
role: {select: [orders, items]}`}.Try(t, replay.Options{})
			message := fmt.Sprint(err)
			if !strings.Contains(message, test.want) || !strings.Contains(message, "b/") || strings.Contains(message, "source.dump") {
				t.Errorf("got %v, want %q and the backup's name", err, test.want)
			}
		})
	}
}
