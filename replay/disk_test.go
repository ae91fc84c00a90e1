package replay_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

func TestWorkersGoWithoutRowsThatNoAgentCanReach(t *testing.T) {
	t.Parallel()
	replayProbes(t, projecttest.Project{SQL: `
		create table orders (id int primary key, status text);
		insert into orders values (1, 'today');
		create table audit (id serial primary key, at timestamptz default now(), key int, old jsonb);
		insert into audit (at, key, old) values ('2024-06-01', 1, '{"status": "then"}');
		create function audit_order() returns trigger language plpgsql security definer as $$
			begin insert into audit (key, old) values (old.id, to_jsonb(old)); return null; end $$;
		create trigger audited after update on orders for each row execute function audit_order();
		create table limits as select 50 as most;
		create function most() returns int language sql security definer as 'select most from public.limits';
		create table pauses as select false as paused;
		create table visits as select 1 as id;`,
		Config: `
rewind: {changes: ["select at, 'orders' as table, 'u' as op, key, old from audit"]}
role: {select: [orders], update: [orders], execute: [most]}
safeguards: {kill_switch: update pauses set paused = true}`}, []probe{
		{reason: "the trail rewinds the order, and is then left out, like a table that nothing uses",
			sql: "select status, pg_relation_size('audit'), pg_relation_size('visits') from orders", log: "then|0|0"},
		{reason: "a function and the kill switch keep their tables", sql: "select most(), pg_relation_size('pauses') > 0", log: "50|t"},
		{reason: "the audit trigger still works", sql: "update orders set status = 'new' returning status", log: "new", outcome: "differs extra"},
		{reason: "an emptied table is refused as before", sql: "table visits", log: "ERROR 42501", outcome: "differs denied"},
	})
}
