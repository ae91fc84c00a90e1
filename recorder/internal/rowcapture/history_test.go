package rowcapture

import (
	"strings"
	"testing"
)

var shop = orders + `
	create table loose (n int, tag text); insert into loose values (1, 'a'), (1, 'a');
	create table swap (id int primary key deferrable, v text); insert into swap values (1, 'a'), (2, 'b');
	create schema "Odd one";
	create table "Odd one".part (id int, state text, primary key (id, state)) partition by list (state);
	create table "Odd one".a partition of "Odd one".part for values in ('a');
	create table "Odd one".b partition of "Odd one".part for values in ('b');
	insert into "Odd one".part values (1, 'a');
	create schema imports; create table imports.batches (id int primary key);
	create table lines (id int primary key, order_id int references orders on delete cascade); insert into lines values (1, 2);
	create function refund(int) returns void language sql security definer as $$ update orders set status = 'r' where id = $1 $$;

	create table items (id int primary key, name text, rev int, twice int generated always as (id * 2) stored);
	insert into items values (1, 'a', 0);
	create table stock (id int primary key, n int, rev int); insert into stock values (1, 0, 0), (2, 0, 0);
	create table carts (id int primary key); insert into carts values (1);
	create table soft (id int primary key, gone bool); insert into soft values (1, false);
	create table commands (verb text);
	create view notes as select id, note from orders;
	create view stock_view as select id, n from stock;
	create function wake(text) returns void language sql as $$ select pg_notify('jobs', $1) $$;
	create table watched (n int);
	create view outbox as select '' as job;` +
	trigger("after insert", "watched", "perform wake('changed'); return null") +
	trigger("instead of insert", "outbox", "perform wake(new.job); return new") +
	trigger("before insert or update", "items", "new.rev = coalesce(old.rev, 0) + 1; new.name = lower(new.name); return new") +
	trigger("after update of n", "stock", "update stock set rev = rev + 1; return null") +
	trigger("after insert", "commands", "delete from commands; return null") +
	trigger("before delete", "carts", "delete from orders where id = 2; return old") +
	trigger("before delete", "soft", "update soft set gone = true where id = old.id; return null") +
	trigger("instead of insert", "notes", "update orders set note = new.note where id = new.id; return new") +
	trigger("instead of update", "stock_view", "update stock set n = new.n where id = new.id; return new")

func TestNetActions(t *testing.T) {
	w := newWorker(t, shop)
	start := w.checksum()
	for _, tt := range []struct {
		reason, agent string
		want          []string
	}{
		{"an update has the key and what changed, in order of first change",
			"update orders set note = 'a' where id = 3; delete from orders where id = 1; update orders set status = null where id = 3",
			[]string{`db.orders.update {"id":3,"note":"a","status":null}`, `db.orders.delete {"id":1,"note":null,"status":"paid"}`}},
		{"an insert and an update are one insert",
			"insert into orders values (9, 'a'); update orders set status = 'b' where id = 9",
			[]string{`db.orders.insert {"id":9,"note":null,"status":"b"}`}},
		{"a delete and an insert under one key are an update",
			strings.Repeat("delete from orders where id = 1; insert into orders values (1);", 2),
			[]string{`db.orders.update {"id":1,"status":null}`}},
		{"an update that changes nothing is no action", "update orders set status = status", nil},
		{"what is rolled back is no action", "begin; delete from orders; rollback", nil},
		{"a row changed back shows the value in between",
			"update orders set status = 'x' where id = 1; update orders set status = 'paid' where id = 1",
			[]string{`db.orders.update {"id":1,"status":"x"} reverted`}},
		{"one column changed back does not hide another",
			"update orders set status = 'x', note = 'n' where id = 1; update orders set status = 'paid' where id = 1",
			[]string{`db.orders.update {"id":1,"note":"n"}`}},
		{"a row inserted and deleted is reverted", "insert into orders values (9); delete from orders where id = 9",
			[]string{`db.orders.insert {"id":9,"note":null,"status":null} reverted`}},
		{"so is one deleted and put back", "delete from orders where id = 1; insert into orders values (1, 'paid')",
			[]string{`db.orders.delete {"id":1,"note":null,"status":"paid"} reverted`}},
		{"equal rows with no key are told apart", "update loose set n = 2; update loose set n = 3",
			[]string{`db.loose.update {"n":3}`, `db.loose.update {"n":3}`}},
		{"a swap of keys is two updates", "update swap set id = 3 - id",
			[]string{`db.swap.update {"id":2}`, `db.swap.update {"id":1}`}},
		{"a move between partitions is an update of the root", `update "Odd one".part set state = 'b'`,
			[]string{`db.Odd one.part.update {"id":1,"state":"b"}`}},
		{"a delete here and an insert there are no move", `delete from "Odd one".a; insert into "Odd one".b values (2, 'b')`,
			[]string{`db.Odd one.part.delete {"id":1,"state":"a"}`, `db.Odd one.part.insert {"id":2,"state":"b"}`}},
		{"an application may have tables beside our imports", "insert into imports.batches values (1)", []string{`db.imports.batches.insert {"id":1}`}},
		{"a function writes for its caller", "select refund(1)", []string{`db.orders.update {"id":1,"status":"r"}`}},
		{"and notifies for it", "select wake('a')", []string{`db.notify {"channel":"jobs","payload":"a"}`}},
		{"as does a DO block", "do $$ begin perform pg_notify('jobs', 'a'); end $$", []string{`db.notify {"channel":"jobs","payload":"a"}`}},
		{"and a trigger in the agent's stead", "insert into outbox values ('a')", []string{`db.notify {"channel":"jobs","payload":"a"}`}},
		{"another trigger's notification is the application's", "insert into watched values (1)", []string{`db.watched.insert {"n":1}`}},
		{"the agent's own is the proxy's to record", "select pg_notify('jobs', 'a')", nil},
		{"one that is rolled back is never sent", "begin; select wake('a'); rollback", nil},
		{"a read-only transaction may still notify", "begin read only; select wake('a'); commit", nil},
		{"a cascade belongs to the agent that caused it", "delete from orders where id = 2",
			[]string{`db.orders.delete {"id":2,"note":null,"status":"paid"}`, `db.lines.delete {"id":1,"order_id":2}`}},
		{"or to the trigger that caused it", "delete from carts", []string{
			`db.orders.delete {"id":2,"note":null,"status":"paid"} by trigger`, `db.lines.delete {"id":1,"order_id":2} by trigger`,
			`db.carts.delete {"id":1}`}},
		{"a column that a trigger only adjusts is still the agent's", "update items set name = 'B'",
			[]string{`db.items.update {"id":1,"name":"b","rev":1} derived=[rev]`}},
		{"so is one that both set", "update items set rev = 7", []string{`db.items.update {"id":1,"rev":1}`}},
		{"an insert's computed and filled-in columns are derived", "insert into items values (2, 'C')",
			[]string{`db.items.insert {"id":2,"name":"c","rev":1,"twice":4} derived=[rev twice]`}},
		{"an idle update leaves only the trigger's trace", "update items set name = name",
			[]string{`db.items.update {"id":1,"rev":1} by trigger`}},
		{"that trace does not keep a row from being reverted", "update items set name = 'b'; update items set name = 'a'",
			[]string{`db.items.update {"id":1,"name":"b"} derived=[rev] reverted`}},
		{"a trigger's write may be logged before the agent's", "update stock set n = 1",
			[]string{`db.stock.update {"id":1,"n":1,"rev":2} derived=[rev]`, `db.stock.update {"id":2,"n":1,"rev":2} derived=[rev]`}},
		{"an INSTEAD OF trigger writes for the agent", "insert into notes values (1, 'v')",
			[]string{`db.orders.update {"id":1,"note":"v"}`}},
		{"but the triggers that it sets off do not", "update stock_view set n = 1 where id = 1",
			[]string{`db.stock.update {"id":1,"n":1,"rev":1} derived=[rev]`, `db.stock.update {"id":2,"rev":1} by trigger`}},
		{"a view's other writes still reach the table", "update notes set note = 'v' where id = 1",
			[]string{`db.orders.update {"id":1,"note":"v"}`}},
		{"a row that a trigger consumes is not reverted", "insert into commands values ('pay')",
			[]string{`db.commands.insert {"verb":"pay"}`}},
		{"a soft delete is the agent's", "delete from soft", []string{`db.soft.update {"gone":true,"id":1}`}},
	} {
		t.Run(tt.reason, func(t *testing.T) {
			w.t = t
			w.act(tt.agent)
			wantActions(t, w.record(), tt.want...)
			w.undoTo(start)
		})
	}
}
