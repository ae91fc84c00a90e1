package snapshot

import (
	"strings"
	"testing"
)

func TestRunSetup(t *testing.T) {
	c := mustCopy(t, Source{Dump: write(t, "create table orders (id int primary key); alter table orders owner to someone")})
	setup := func(sql string) error {
		return RunSetup(t.Context(), c.Server, c.Name, []string{write(t, sql)}, strings.NewReplacer("'OLD'", "'new'").Replace)
	}
	must(t, setup(`create extension pgcrypto;
		create table ledger (id int references orders, note text default 'OLD');
		do $$ begin alter table orders add column paused bool; end $$;
		grant insert on ledger to agent_in_production;
		insert into ledger (note) values ('OLD'), (default);`))
	want(t, c.Conn, "select array_agg(note) from ledger", "{OLD,new}")
	want(t, c.Conn, ownedBySuperuser, "0")

	wantError(t, setup("select 1;\n\nalter table nowhere add column c int;"), "file.sql:3: ", "nowhere")
	wantError(t, setup("\ncreate extension dblink;"), "file.sql:2: extension dblink is not allowed")
	wantError(t, setup("do $$ begin create extension dblink; end $$"), "extension dblink is not allowed")
	wantError(t, RunSetup(t.Context(), c.Server, c.Name, []string{"gone.sql"}, nil), "no file gone.sql")
	want(t, c.Conn, "select (rolsuper, rolcanlogin) from pg_roles where rolname = '"+Owner+"'", "(f,f)")
}
