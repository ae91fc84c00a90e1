package snapshot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestOnlyTablesThatSomethingLeadsToGetRows(t *testing.T) {
	db := pgtest.New(t, `
		create table parent as select 1 as id; alter table parent add primary key (id);
		create table granted (id int primary key references parent, note text); insert into granted values (1, 'ask lead@corp.example');
		create table child (id int references granted); insert into child values (1);
		create table of_a_parent (id int references parent); insert into of_a_parent values (1);
		create table viewed as select 1; create view shop_view as table viewed;
		create table called as select 1; create function total() returns int language sql security definer as 'table called';
		create table set_up as select 1; create table of_cases as select 1; create table of_stripe as select 1; create table of_kind as select 1;
		create table leads as select 'lead@corp.example' as email;
		create schema other; create table other.shop_logs as select 1`)
	setup := filepath.Join(t.TempDir(), "setup.sql")
	must(t, os.WriteFile(setup, []byte("create table mine as table set_up"), 0o600))
	cfg := project(t, Source{URL: db.URL()}, "", `
role: {select: ["shop_*"], update: [granted], execute: [total]}
cases: {query: table of_cases}
human: [{kind: db.of_kind.update, query: select 1}]
stripe: {charges: table of_stripe}
mask: {leads.email: email}
setup: [`+setup+`]`)
	c, err := copyProject(t, cfg, "")
	must(t, err)
	if diff := cmp.Diff([]string{"other.shop_logs", "leads", "of_a_parent"}, c.Unreached); diff != "" {
		t.Errorf("Unreached (-want +got):\n%s", diff)
	}
	want(t, c.Conn, "select count(*) from leads", "0")
	want(t, c.Conn, "select count(*) from granted, viewed where note not like '%lead@%'", "1")

	pgtest.Exec(t, db.Conn, `create or replace function total() returns int language plpgsql as $$ begin execute 'table le' || 'ads'; end $$`)
	if c, err = copyProject(t, cfg, ""); err != nil || len(c.Unreached) > 0 {
		t.Errorf("SQL that is made from strings may reach any table, but %v were left out: %v", c.Unreached, err)
	}
}
