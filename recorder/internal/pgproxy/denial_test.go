package pgproxy

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestDenialsNameTheObjectAndTheRemedy(t *testing.T) {
	customer := pgtest.Name("alice")
	r := newRig(t, `
		create schema vault;
		create table vault.keys ();
		create sequence tickets;
		create function locked() returns int return 1;
		revoke execute on function locked from public;
		alter table orders enable row level security;
		create role `+customer)
	conn := r.connect("")
	for _, c := range []struct{ sql, subject, remedy string }{
		{"select 'alice' from secrets", "table secrets", "add it to role.select."},
		{`update only public."secrets" set id = 1`, "table secrets", "add it to role.update"},
		{"select from secrets for update", "table secrets", "add it to role.update"},
		{"with gone as (delete from secrets) select", "table secrets", "add it to role.delete"},
		{"insert into secrets values (1) on conflict (id) do update set id = 2", "table secrets", "role.insert and role.update"},
		{"insert into lines select id from secrets", "table secrets", "add it to role.select."},
		{"do $$ begin delete from secrets; end $$", "table secrets", "function or trigger"},
		{"truncate secrets", "table secrets", "role.delete"},
		{"table vault.keys", "schema vault", "schema.table"},
		{"create table vault.mine ()", "schema vault", "setup"},
		{"select nextval('tickets')", "sequence tickets", "role.insert"},
		{"select locked()", "function locked", "role.execute"},
		{"insert into orders values (1, 'alice')", "row security on table orders", "role.member_of"},
		{"drop table orders", "ownership of table orders", "setup"},
		{"set session_replication_role = replica", "parameter session_replication_role", "role.settings"},
		{"set role " + customer, "set role", "timeline"},
		{"do $$ begin raise 'permission denied for table alice' using errcode = '42501'; end $$", "an application check", "timeline"},
	} {
		r.newTrial()
		_, _ = conn.Exec(t.Context(), c.sql)
		problems := r.recording().Problems
		if len(problems) != 1 {
			t.Errorf("%s: got %v", c.sql, problems)
			continue
		}
		p := problems[0]
		if p.Code != recorder.Denied || p.Subject != c.subject ||
			!strings.Contains(p.Message, c.remedy) || strings.Contains(p.Message, "alice") {
			t.Errorf("%s: got %+v", c.sql, p)
		}
	}
}
