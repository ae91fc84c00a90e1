package reach

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// trigger makes each write to orders run a statement with the owner's rights.
func trigger(statement string) string {
	return `create function note() returns trigger language plpgsql security definer as $$ begin ` + statement + `; return null; end $$;
		revoke execute on function note from public;
		create trigger note after update on orders for each row execute function note();`
}

func TestUnreachable(t *testing.T) {
	const (
		reads  = "grant select on orders to AGENT;"
		writes = "grant update (id) on orders to AGENT;"
		counts = "create function total() returns bigint language sql security definer as $$select count(*) from log$$;"
	)
	db, role := pgtest.New(t), pgtest.Name("agent")
	pgtest.Exec(t, db.Conn, "create role "+role)
	for _, test := range []struct {
		reason, sql string
		uses        Uses
		want        string
	}{
		{reason: "with no grant nothing matters", want: "log orders"},
		{reason: "a grant on one column keeps its table", sql: writes, want: "log"},
		{reason: "a view shows what lies beneath", sql: "create view v as table log; grant select on v to AGENT", want: "orders"},
		{reason: "a view that nobody reads shows nothing", sql: reads + "create view v as table log", want: "log"},
		{reason: "a materialized view is refreshed", sql: "create materialized view v as table log; grant select on v to AGENT", want: "orders"},
		{reason: "a policy reads another table", sql: reads + "create policy p on orders using (exists (table log))"},
		{reason: "a key needs its parent", sql: reads + "alter table orders add foreign key (id) references log"},
		{reason: "a write may meet the children", sql: writes + "alter table log add foreign key (n) references orders"},
		{reason: "a read never does", sql: reads + "alter table log add foreign key (n) references orders", want: "log"},
		{reason: "a parent shows its heirs' rows", sql: reads + "create table heir () inherits (orders)", want: "log"},
		{reason: "a rule writes elsewhere", sql: writes + "create rule r as on update to orders do also delete from log"},
		{reason: "a definer function lends its rights", sql: counts, want: "orders"},
		{reason: "unless nobody may call it", sql: counts + "revoke execute on function total from public", want: "log orders"},
		{reason: "a default calls a function", want: "orders",
			sql: counts + "revoke execute on function total from public; alter table orders alter id set default total()"},
		{reason: "an audit trigger needs no old rows", sql: writes + trigger("insert into public.log (n) values (new.id)"), want: "log"},
		{reason: "an insert that gives the key may clash", sql: writes + trigger("insert into log (id) values (new.id)")},
		{reason: "so may one with no column list", sql: writes + trigger("insert into log values (new.id)")},
		{reason: "a query is no column list", sql: writes + trigger("insert into log (select n from log)")},
		{reason: "another unique column may clash too", sql: writes + "create unique index on log (n);" + trigger("insert into log (n) values (1)")},
		{reason: "a trigger that also reads needs them", sql: writes + trigger("insert into log (n) select max(n) from log")},
		{reason: "a trigger that cannot fire needs nothing", sql: reads + trigger("delete from log"), want: "log"},
		{reason: "dynamic SQL could name any table", sql: writes + trigger("execute 'delete from l' || 'og'")},
		{reason: "the leak check reads as the owner", uses: Uses{Queries: []string{"select from LOG"}}, want: "orders"},
		{reason: "a name may need quotes", sql: `create table "Old Log" ()`, uses: Uses{Statements: []string{`delete from "Old Log"`}}, want: "orders"},
	} {
		pgtest.Exec(t, db.Conn, "begin; create table orders (id int primary key); create table log (id serial primary key, n int);"+
			strings.ReplaceAll(test.sql, "AGENT", role))
		test.uses.Role = role
		tables, err := Unreachable(t.Context(), db.Conn, test.uses)
		if got := strings.ReplaceAll(strings.Join(tables, " "), "public.", ""); err != nil || got != test.want {
			t.Errorf("%s: got %q, %v; want %q", test.reason, got, err, test.want)
		}
		if len(tables) > 0 { // Postgres refuses if a table that is kept refers to one of them
			pgtest.Exec(t, db.Conn, "truncate "+strings.Join(tables, ", "))
		}
		pgtest.Exec(t, db.Conn, "rollback")
	}
}
