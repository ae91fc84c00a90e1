package replay_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// Each odd probe does what undo cannot take back, and the next looks for traces of it.
func TestDatabaseIsRebuiltWhenUndoCannotBeTrusted(t *testing.T) {
	t.Parallel()
	clean := probe{reason: "the next case starts afresh, and rewound", log: "1|then|0|5s",
		sql: "select *, (select count(*) from pg_largeobject_metadata), current_setting('statement_timeout') from orders"}
	replayProbes(t, projecttest.Project{SQL: `
		create table orders (id int primary key, status text);
		insert into orders values (1, 'today');
		create function empty() returns void language sql security definer as 'truncate public.orders';
		create function widen() returns void language sql security definer as 'alter table public.orders add more int';`,
		Config: `
rewind: {changes: ["select timestamptz '2024-06-01' as at, 'orders' as table, 'u' as op, 1 as key, '{status: then}'::text as old"]}
role: {select: [orders], execute: [empty, widen]}`}, []probe{
		{reason: "TRUNCATE is an action", sql: "select empty()", outcome: "differs extra"}, clean,
		{reason: "DDL is an action", sql: "select widen()", outcome: "differs extra"}, clean,
		{reason: "a large object is not a row", sql: "select lo_create(0) > 0", log: "t", outcome: "differs extra"}, clean,
		{reason: "a role's setting outlives its database", sql: "set role none; alter role session_user set statement_timeout = 0",
			outcome: "differs extra"}, clean,
	})
}
