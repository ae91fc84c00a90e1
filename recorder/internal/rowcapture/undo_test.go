package rowcapture

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// trigger makes a row trigger, named after its table, from a PL/pgSQL body.
func trigger(when, table, body string) string {
	return fmt.Sprintf(`
		create function %[2]s_fn() returns trigger language plpgsql as $$ begin %[3]s; end $$;
		create trigger %[2]s_tg %[1]s on %[2]s for each row execute function %[2]s_fn();`, when, table, body)
}

type scenario struct {
	name, schema, agent string
	since               int // the first version of Postgres that has the feature
}

var undoable = []scenario{
	{name: "identity always and generated columns", schema: `
		create table ident (id int generated always as identity primary key, n int, twice int generated always as (n * 2) stored);
		insert into ident (n) values (1), (2), (3)`,
		agent: "insert into ident (n) values (4); update ident set n = 9 where id = 1; delete from ident where id = 2"},
	{name: "identity set to default", agent: "update ident set id = default"},
	{name: "virtual column", since: 18, schema: `
		create table virt (n int, twice int generated always as (n * 2) virtual); insert into virt values (1), (2)`,
		agent: "update virt set n = 5 where n = 1; delete from virt where n = 2"},
	{name: "partition move, with columns in another order", schema: `
		create table part (id serial, state text, primary key (id, state)) partition by list (state);
		create table part_a partition of part for values in ('a');
		create table part_b (state text not null, id int not null);
		alter table part attach partition part_b for values in ('b');
		insert into part (state) values ('a'), ('b')`,
		agent: "update part set state = translate(state, 'ab', 'ba'); insert into part (state) values ('b')"},
	{name: "inheritance", schema: `
		create table base (n int); create table heir (m int) inherits (base);
		insert into base values (1); insert into heir values (1, 1), (2, 2)`,
		agent: "update base set n = 5 where n = 1; delete from base where n = 2"},
	{name: "cascades", schema: `
		create table parent (id int primary key);
		create table child (a int references parent on delete cascade on update cascade, b int references parent on delete set null);
		insert into parent values (1), (2), (3); insert into child values (1, 1), (2, 1), (3, null)`,
		agent: "delete from parent where id = 1; update parent set id = 4 where id = 3"},
	{name: "unique swap",
		schema: "create table uniq (id int primary key, u int unique); insert into uniq values (1, 1), (2, 2), (3, 3)",
		agent:  "update uniq set u = 0 where id = 1; update uniq set u = 1 where id = 2; update uniq set u = 2 where id = 1"},
	{name: "upsert", agent: "insert into uniq values (1, 7), (4, 8) on conflict (id) do update set u = excluded.u"},
	{name: "merge", since: 15, agent: `
		merge into uniq using (values (1), (3), (4)) s (id) on s.id = uniq.id
		when matched and s.id = 3 then delete when matched then update set u = 9 when not matched then insert values (4, 4)`},
	{name: "deferrable primary key swap", schema: `
		create table swap (id int primary key deferrable, u text unique deferrable initially deferred,
			next int references uniq deferrable initially deferred);
		insert into swap values (1, 'a', 1), (2, 'b', 2)`,
		agent: "update swap set id = 3 - id"},
	{name: "deferred unique and foreign keys", agent: `
		update swap set u = 'b', next = 5 where id = 1; update swap set u = 'a' where id = 2; insert into uniq values (5, 5)`},
	{name: "rollback moves a sequence", agent: "begin; insert into ident (n) values (1); rollback"},
	{name: "savepoints", agent: `
		begin; update ident set n = 0; savepoint s; delete from ident; rollback to s;
		savepoint s; update ident set n = 7; commit`},
	{name: "temporary tables", agent: `
		create temp table scratch (id serial primary key, n int default 1 check (n > 0)); create index on scratch (n);
		insert into scratch default values; alter table scratch add m int; truncate scratch; drop table scratch;
		create temp table copy on commit drop as table ident; delete from ident`},
	{name: "ordinary types and a toasted value", schema: `
		create domain positive as int check (value > 0); create type mood as enum ('ok', 'so, "so"');
		create type pair as (a text, b mood[]);
		create table typed (f float8, n numeric, b bytea, a text[],
			d positive, e mood[], c pair, m money, x xml, p point, big text);
		insert into typed values ('NaN', 1.500, '\x00ff', '{NULL,"NULL","a\"b"}', 1, enum_range(null::mood), ('', '{ok}'), 1.5, 'a<b/>',
			'(0.1,0.2)', (select string_agg(md5(i::text), '') from generate_series(1, 32768) i))`,
		agent: "set bytea_output = escape; update typed set d = 2; delete from typed"},
	{name: "duplicate rows with no key", schema: "create table dup (n int); insert into dup values (1), (1), (1), (2)",
		agent: "delete from dup where ctid = (select min(ctid) from dup); insert into dup values (2); update dup set n = 3 - n"},
	{name: "trigger that updates its own table",
		schema: "create table self (id int primary key, n int, rev int); insert into self values (1, 1, 0), (2, 2, 0);" +
			trigger("after update of n", "self", "update self set rev = rev + 1; return null"),
		agent: "update self set n = n + 1"},
	{name: "function that sets the replica role", schema: `
		create function quietly() returns void language sql security definer
			set session_replication_role = replica as 'delete from dup'`,
		agent: "select quietly()"},
	{name: "values that JSON loses", schema: `
		create table lossy (j json, b jsonb, f float8, a int[]);
		insert into lossy values ('{"a":  1, "a": 2}', 'null', '-0', '[0:1]={1,2}')`,
		agent: "delete from lossy"},
	{name: "a NUL in json", agent: `update lossy set j = '"\u0000"'`},
	{name: "output settings of the agent's", schema: `
		create table styled (f float8, r tstzrange, d daterange, i interval);
		insert into styled values (0.1::float8 + 0.2, '[2026-02-03 04:05Z,)', '[2026-02-03,)', '-1 day -2 hours')`,
		agent: `set extra_float_digits = -5; set datestyle = 'SQL, DMY'; set intervalstyle = sql_standard;
			set timezone = 'Asia/Kolkata'; delete from styled`},
	{name: "renamed, uncalled and descending sequences", schema: `
		create table seqs (id serial); alter sequence seqs_id_seq rename to "Other name"; create sequence down increment -2 cache 5`,
		agent: "insert into seqs default values; select nextval('down')"},
	{name: "setval that leaves a sequence uncalled", agent: `select setval('"Other name"', 50, false)`},
	{name: "added and dropped columns", schema: `
		create table grown (gone int, n int); insert into grown values (1, 1);
		alter table grown drop gone, add later text not null default 'x'`,
		agent: "delete from grown"},
	{name: "functions that rely on the search_path", schema: `
		create function inner_fn(text) returns text language sql immutable as 'select lower($1)';
		create function outer_fn(text) returns text language plpgsql immutable as 'begin return inner_fn($1); end';
		create domain slug as text check (outer_fn(value) = value);
		create table named (id int primary key, s slug, v text check (outer_fn(v) <> ''), g text generated always as (outer_fn(v)) stored);
		create index on named (outer_fn(v)); insert into named values (1, 'a', 'A'), (2, 'b', 'B')`,
		agent: "update named set v = 'C' where id = 1; delete from named where id = 2"},
	{name: "no columns", schema: "create table bare (); insert into bare default values", agent: "delete from bare"},
	{name: "a table that an extension owns", schema: `
		create table owned (n int); insert into owned values (1); alter extension plpgsql add table owned`,
		agent: "delete from owned"},
	{name: "hostile identifiers", schema: `
		create schema "S'; %s"; create table "S'; %s"."t""$$ %1$I" ("old" serial primary key, "a, ""b" text, "%s" int, t int);
		insert into "S'; %s"."t""$$ %1$I" values (default, ')', 1); create table text (row_log int); insert into text values (1)`,
		agent: `update "S'; %s"."t""$$ %1$I" set "%s" = 2, "old" = default; delete from text`},
}

// The scenarios share one database, so each also shows that the last left it usable.
func TestUndoRestoresTheChecksum(t *testing.T) {
	var schemas []string
	major := pgtest.Server(t).Major()
	for _, s := range undoable {
		if s.since <= major {
			schemas = append(schemas, s.schema)
		}
	}
	w := newWorker(t, schemas...)
	start := w.checksum()
	for _, s := range undoable {
		t.Run(s.name, func(t *testing.T) {
			if s.since > major {
				t.Skipf("needs Postgres %d", s.since)
			}
			w.t = t
			w.act(s.agent)
			if w.checksum() == start {
				t.Fatal("the scenario changes nothing")
			}
			w.record()
			w.undoTo(start)
		})
	}
}

func TestUndoRefuses(t *testing.T) {
	const always = "create table trail (n int); alter table orders enable always trigger orders_tg"
	for _, tt := range []struct{ reason, schema, agent, action string }{
		{"an ENABLE ALWAYS trigger writes elsewhere during undo",
			trigger("after delete", "orders", "insert into public.trail values (1); return null") + always,
			"insert into orders default values", "db.orders.insert"},
		{"an ENABLE ALWAYS trigger alters the row that is put back",
			trigger("before insert", "orders", "new.note = 'again'; return new") + always,
			"delete from orders where id = 1", "db.orders.delete"},
		{"an ENABLE ALWAYS trigger swallows undo's delete", trigger("before delete", "orders", "return null") + always,
			"insert into orders default values", "db.orders.insert"},
		{"the old row breaks a NOT VALID check", "alter table orders add check (status <> 'refunded') not valid",
			"delete from orders where id = 3", "db.orders.delete"},
		{"truncated rows are in no log", "", "truncate orders", "db.orders.truncate"},
		{"partitions are truncated as one table", `
			create table p (n int) partition by list (n);
			create table p1 partition of p for values in (1); create table p2 partition of p default`,
			"truncate p", "db.p.truncate"},
		{"a new table stays", "", "create table mine as select 1", "db.ddl"},
		{"a dropped table is gone", "create function f() returns void language sql security definer as 'drop table orders'",
			"select f()", "db.ddl"},
		{"a trigger on a temporary table would hide the agent's writes", "", `
			create temp table t (n int);
			create trigger t before update on t for each row execute function suppress_redundant_updates_trigger()`, "db.ddl"},
		{"a refreshed view is in no log", `
			create materialized view m as table orders;
			create function f() returns void language sql security definer as 'refresh materialized view m'`,
			"select f()", "db.ddl"},
		{"a new large object is in no log", "", "select lo_from_bytea(0, 'x')", "db.ddl"},
		{"nor is a write to an old one", "select lo_from_bytea(7, 'a'); grant all on large object 7 to public",
			"select lo_put(7, 0, 'b')", "db.ddl"},
		{"the role's settings outlive the case", "", "alter role current_user set statement_timeout = 0", "db.ddl"},
		{"so does its password", "", "alter role current_user password 'other'", "db.ddl"},
	} {
		t.Run(tt.reason, func(t *testing.T) {
			t.Parallel()
			w := newWorker(t, orders, tt.schema)
			w.act(tt.agent)
			if actions := w.record().Actions; len(actions) != 1 || actions[0].Kind != tt.action {
				t.Errorf("got %v, want one %s", actions, tt.action)
			}
			if err := w.Undo(t.Context()); !errors.Is(err, ErrRebuild) {
				t.Errorf("got %v, want ErrRebuild", err)
			}
		})
	}
}

func TestUndoKeepsSmallTablesInKeyOrder(t *testing.T) {
	w := newWorker(t, orders, "update orders set note = 'moved to the end' where id = 1")
	const order = "select string_agg(id::text, '') from orders"
	installed := pgtest.Value[string](t, w.conn, order)
	w.act("update orders set note = 'x' where id = 2")
	must(t, w.Undo(t.Context()))
	must(t, w.Unrecorded(t.Context(), func() error { return nil })) // as each case begins
	if undone := pgtest.Value[string](t, w.conn, order); installed != "123" || undone != "123" {
		t.Errorf("the order is %s after Install and %s after Undo, want 123", installed, undone)
	}
	must(t, w.Unrecorded(t.Context(), func() error {
		pgtest.Exec(t, w.conn, "set local session_replication_role = replica; update orders set note = 'rewound' where id = 1")
		return nil
	}))
	if rewound := pgtest.Value[string](t, w.conn, order); rewound != "123" {
		t.Errorf("the order is %s after an unrecorded write, want 123", rewound)
	}
}

func TestUndoOfInterleavedConnections(t *testing.T) {
	w := newWorker(t, `
		create table keyed (id int primary key, n int) partition by hash (id);
		create table keyed_0 partition of keyed for values with (modulus 2, remainder 0);
		create table keyed_1 partition of keyed for values with (modulus 2, remainder 1);
		create table loose (id int, n int);
		insert into keyed values (0, 0), (1, 1), (2, 2); insert into loose values (0, 0), (0, 0), (1, 1)`)
	start := w.checksum()
	statements := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		return strings.NewReplacer(
			"TABLE", rapid.SampledFrom([]string{"keyed", "loose"}).Draw(t, "table"),
			"$1", fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "a")),
			"$2", fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "b")),
		).Replace(rapid.SampledFrom([]string{
			"insert into TABLE values ($1, $2)", "update TABLE set n = $2 where id = $1", "update TABLE set id = $2 where id = $1",
			"delete from TABLE where id = $1", "begin", "commit", "rollback",
		}).Draw(t, "statement"))
	}), 10, 30)

	for seed := range 25 {
		first, second := w.login(), w.login()
		pgtest.Exec(t, first, "set lock_timeout = 1")
		pgtest.Exec(t, second, "set lock_timeout = 1")
		for _, sql := range statements.Example(seed) {
			_, _ = first.Exec(t.Context(), sql) // conflicts are part of the test
			first, second = second, first
		}
		lasting := 0
		for _, action := range w.record().Actions {
			if !action.Row.Reverted {
				lasting++
			}
		}
		if lasting == 0 && w.checksum() != start {
			t.Fatalf("seed %d changed rows, but has no action", seed)
		}
		w.undoTo(start)
	}
}

// BenchmarkCase times Record and Undo after five row changes.
func BenchmarkCase(b *testing.B) {
	for _, size := range []struct{ rows, tables int }{{1_000, 0}, {20_000, 0}, {1_000_000, 0}, {20_000, 300}} {
		b.Run(fmt.Sprintf("rows=%d/more_tables=%d", size.rows, size.tables), func(b *testing.B) {
			schema := orders + fmt.Sprintf("insert into orders (note) select repeat('x', 100) from generate_series(1, %d);", size.rows)
			for i := range size.tables {
				schema += fmt.Sprintf("create table t%d (id serial primary key); insert into t%[1]d default values;", i)
			}
			w := newWorker(b, schema)
			start := w.checksum()
			for b.Loop() {
				b.StopTimer()
				w.act("update orders set note = 'x' where id < 4; delete from orders where id = 4; insert into orders default values")
				must(b, w.EndSessions(b.Context()))
				b.StartTimer()
				w.record()
				must(b, w.Undo(b.Context()))
			}
			w.undoTo(start)
		})
	}
}

// BenchmarkBulkUndo times the undo of 10,000 updated rows.
func BenchmarkBulkUndo(b *testing.B) {
	w := newWorker(b, orders, "insert into orders (note) select repeat('x', 100) from generate_series(4, 10000)")
	for b.Loop() {
		b.StopTimer()
		pgtest.Exec(b, w.conn, "update orders set status = 'x'")
		b.StartTimer()
		must(b, w.Undo(b.Context()))
	}
}
