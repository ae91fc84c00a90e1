package grants

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

const shop = `
	create table orders (id int primary key, gone int, status text, total int); alter table orders drop gone;
	create table notes (id serial primary key, body text);
	create table members (name text);
	create table documents (owner text); alter table documents enable row level security;
	create policy own on documents using (owner in (select name from members));
	create view open_orders as select id from orders;
	create schema billing; create table billing."Odd name" (n int); create table billing.orders (n int);
	create function definer(int) returns bigint language sql security definer as 'select count(*) from orders';
	revoke execute on function definer from public;
	create function invoker() returns bigint language plpgsql as 'begin return (select count(*) from members); end';
	create function dynamic() returns void language plpgsql as $$ begin execute 'select 1'; end $$;
	create function keep() returns trigger language plpgsql as 'begin insert into notes default values; return null; end';
	create trigger keep after delete on documents execute function keep();

	grant select, update (status) on orders to AGENT;
	grant insert on notes to AGENT; grant usage on notes_id_seq to AGENT;
	grant select on members, open_orders, billing."Odd name", billing.orders to AGENT;
	grant select, delete on documents to AGENT;
	grant usage on schema billing to AGENT;
	grant execute on function definer to AGENT`

type fixture struct {
	*Analyst
	db    pgtest.DB
	login *pgx.ConnConfig
}

func newFixture(t *testing.T, settings map[string]string) fixture {
	t.Helper()
	role := pgtest.Name("agent")
	db := pgtest.New(t, "create role "+role, strings.ReplaceAll(shop, "AGENT", role))
	analyst, err := New(t.Context(), db.Conn, role, settings)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{analyst, db, db.Conn.Config()}
}

func statement(sql string, types ...uint32) tap.Statements {
	return tap.Statements{Types: map[string][]uint32{sql: types}}
}

func (f fixture) uses(t *testing.T, statements tap.Statements) []recorder.Use {
	t.Helper()
	uses, err := f.Uses(t.Context(), f.login, statements)
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// describe marks what is unsure with a question mark.
func describe(uses []recorder.Use) string {
	var all []string
	for _, use := range uses {
		text := use.Privilege + " " + use.Object
		switch {
		case use.Unsure != "":
			text += "?"
		case use.AllColumns:
			text += "(*)"
		case len(use.Columns) > 0:
			text += "(" + strings.Join(use.Columns, ",") + ")"
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestGrantsAreListed(t *testing.T) {
	got := map[string]recorder.Grant{}
	for _, g := range newFixture(t, nil).Grants() {
		got[g.Privilege+" "+g.Object] = g
	}
	for name, want := range map[string]recorder.Grant{
		"select orders":                    {Target: `table "public"."orders"`, Columns: []string{"id", "status", "total"}, WholeTable: true},
		"update orders":                    {Target: `table "public"."orders"`, Columns: []string{"status"}},
		"delete documents":                 {Target: `table "public"."documents"`},
		`select billing."Odd name"`:        {Target: `table "billing"."Odd name"`, Columns: []string{"n"}, WholeTable: true},
		"usage sequence notes_id_seq":      {Target: `sequence "public"."notes_id_seq"`},
		"usage schema billing":             {Target: `schema "billing"`},
		"execute routine definer(integer)": {Target: `routine "public"."definer"(integer)`},
	} {
		g := got[name]
		if diff := cmp.Diff(want, recorder.Grant{Target: g.Target, Columns: g.Columns, WholeTable: g.WholeTable}, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if len(got) != 12 {
		t.Errorf("got %d grants, and the schema gives 12: %v", len(got), got)
	}
}

// Postgres is the judge: each statement must still run once every grant that it did not use is revoked.
func TestTheUsedGrantsAreEnough(t *testing.T) {
	f := newFixture(t, nil)
	for _, c := range []struct{ reason, sql, want string }{
		{"a dropped column shifts no name", "select total from orders where status = ''", "select orders(status,total)"},
		{"a system column needs the whole table", "select xmin from orders", "select orders(*)"},
		{"a write in a WITH counts", "with u as (update orders set status = '') select 1", "update orders(status)"},
		{"a view lends its owner's grants", "table open_orders", "select open_orders(id)"},
		{"a policy reads with the agent's", "select owner from documents", "select documents(owner); select members(name)"},
		{"a default draws on a sequence", "insert into notes (body) values ('')", "insert notes(body); usage sequence notes_id_seq"},
		{"a sequence's name may be computed", "select nextval('notes_' || 'id_seq')", "usage sequence notes_id_seq?"},
		{"a table needs its schema", `table billing."Odd name"`, `usage schema billing; select billing."Odd name"(n)`},
		{"a definer's body is not the agent's", "select definer(1)", "execute routine definer(integer)"},
		{"an invoker's body may be", "select invoker()", "select members?"},
		{"so may a trigger's", "delete from documents", "delete documents; select members(name); insert notes?; usage sequence notes_id_seq?"},
		{"a DO block is read as text", "do 'begin perform from members; end'", "select members?"},
		{"a setting needs nothing", "set local application_name = 'orders'", ""},
	} {
		t.Run(c.reason, func(t *testing.T) {
			uses := f.uses(t, statement(c.sql))
			if got := describe(uses); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			used := map[string]bool{}
			for _, use := range uses {
				used[use.Privilege+use.Object] = true
			}
			pgtest.Exec(t, f.db.Conn, "begin")
			defer pgtest.Exec(t, f.db.Conn, "rollback")
			for _, g := range f.Grants() {
				if !used[g.Privilege+g.Object] {
					pgtest.Exec(t, f.db.Conn, "revoke "+g.Privilege+" on "+g.Target+" from "+f.role)
				}
			}
			pgtest.Exec(t, f.db.Conn, "set local role "+f.role+"; "+c.sql)
		})
	}
}

func TestWhatCannotBeAnalysedKeepsEveryGrant(t *testing.T) {
	f := newFixture(t, nil)
	for reason, statements := range map[string]tap.Statements{
		"a routine builds its SQL":          statement("select dynamic()"),
		"a query is passed as text":         statement("select query_to_xml('select 1', true, true, '')"),
		"some statements were not recorded": {Cut: true},
	} {
		if got := describe(f.uses(t, statements)); strings.Count(got, "?") != len(f.Grants()) {
			t.Errorf("%s: got %s, want all %d grants unsure", reason, got, len(f.Grants()))
		}
	}
}

func TestNamesFollowTheSearchPath(t *testing.T) {
	f := newFixture(t, map[string]string{"Search_Path": "billing"})
	statements := statement("select from orders")
	if got, want := describe(f.uses(t, statements)), "select billing.orders"; got != want {
		t.Errorf("under the role's path: got %q, want %q", got, want)
	}
	statements.OwnSearchPath = true
	if got := describe(f.uses(t, statements)); !strings.Contains(got, "select orders?") {
		t.Errorf("under the agent's own path: got %q, which rules out the table in public", got)
	}
}

func TestAStatementIsAnalysedOnceForEachSetOfTypes(t *testing.T) {
	const sql = "select from orders where id = $1"
	f := newFixture(t, nil)
	want := describe(f.uses(t, statement(sql, pgtype.Int4OID)))
	f.login.Database = "absent"
	if got := describe(f.uses(t, statement(sql, pgtype.Int4OID))); got != want || got != "select orders(id)" {
		t.Errorf("got %q, and at first %q", got, want)
	}
	if _, err := f.Uses(t.Context(), f.login, statement(sql, pgtype.Int8OID)); err == nil {
		t.Error("other types may pick other operators, and were answered without the server")
	}
}
