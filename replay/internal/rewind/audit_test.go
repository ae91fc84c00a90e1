package rewind

import (
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestOpSpellings(t *testing.T) {
	for want, spellings := range map[op][]string{
		inserted: {"I", "INSERT", "create", "created", "+"},
		updated:  {"U", " Update ", "changed", "~"},
		deleted:  {"D", "DELETE", "destroy", "removed", "-"},
	} {
		for _, spelling := range spellings {
			if got, err := parseOp(spelling); got != want || err != nil {
				t.Errorf("%q is %q (%v), want %q", spelling, got, err, want)
			}
		}
	}
}

func changes(values, columns string) config.Rewind {
	return config.Rewind{Changes: queries(`select 't' as table, 'u' as op, 1 as key, * from (values ` + values + `) a (` + columns + `)`)}
}

const refuse = "create function refuse() returns trigger language plpgsql as $$ begin raise 'fired'; end $$;"

func TestChanges(t *testing.T) {
	runScenarios(t, []scenario{
		{reason: "each op is taken back", schema: plainTable + "insert into t values (2, 'new')", rows: "(1,then) (3,gone)",
			audit: `('U', 1, '{"v": "then"}'), ('I', 2, null), ('D', 3, '{"v": "gone"}')`},
		{reason: "a change at the very moment has happened", schema: plainTable, rows: "(1,then)",
			rewind: changes(`('2024-01-10 12:00Z', '{v: before}'), ('2024-01-10 12:00:00.000001Z', '{v: then}')`, "at, old")},
		{reason: "seq orders ties, as numbers", schema: plainTable, rows: "(1,first)",
			rewind: changes(`('2024-02-01', 10, '{v: second}'), ('2024-02-01', 9, '{v: first}'), ('2024-02-01', 11, '{v: third}')`, "at, seq, old")},
		{reason: "a tie without seq is a guess", schema: plainTable, rows: "(1,first)", warning: "Add a column named seq",
			rewind: changes(`('2024-02-01', '{v: first}'), ('2024-02-01', '{v: second}')`, "at, old")},
		{reason: "a number is Unix seconds", schema: plainTable, rows: "(1,then)",
			rewind: changes(`(1704888000, '{v: before}'), (1704888001, '{v: then}')`, "at, old")},
		{reason: "more changes than one batch holds", schema: plainTable, rows: "(1,1)", rewind: config.Rewind{Changes: queries(
			`select date '2024-02-01' + n as at, 't' as table, 'u' as op, 1 as key, jsonb_build_object('v', n) as old from generate_series(1, 2000) n`)}},
		{reason: "the key itself may change", schema: plainTable, audit: `('u', 5, '{"v": "then"}'), ('u', 1, '{"id": 5}')`, rows: "(5,then)"},
		{reason: "any unique key serves", schema: plainTable, audit: `('u', '{"v": "today"}', '{"id": 2}')`, rows: "(2,today)"},
		{reason: "Rails' YAML is read", rows: `(1,47.5,"2024-01-02 03:04:05+00",f,007,)`,
			schema: "create table t (id int primary key, n numeric, at timestamptz, b bool, code text, v text); insert into t (id, v) values (1, 'x')",
			audit: `('update', 1, '---
n: !ruby/object:BigDecimal 18:0.475e2
at: !ruby/object:ActiveSupport::TimeWithZone
  utc: &1 2024-01-02 03:04:05.000000000 Z
  time: *1
:b: false
code: ''007''
v:
')`},
		{reason: "large numbers keep their digits", schema: "create table t (id bigint primary key, n numeric)",
			audit: `('d', 9007199254740993, '{"n": 0.10000000000000000001}')`, rows: "(9007199254740993,0.10000000000000000001)"},
		{reason: "a row moves back to its partition", audit: `('u', '{"id": 1}', '{"v": "a"}')`, rows: "(1,a)", schema: `
			create table t (id int, v text) partition by list (v);
			create table a partition of t for values in ('a'); create table b partition of t default; insert into t values (1, 'b')`},
		{reason: "foreign keys are off", schema: plainTable + "create table child (id int references t); insert into child values (1)",
			audit: `('i', 1, null)`},
		{reason: "ALWAYS and REPLICA triggers are off", audit: `('u', 1, '{"v": "then"}')`, rows: "(1,then)", schema: plainTable + refuse + `
			create trigger a before update on t execute function refuse(); alter table t enable always trigger a;
			create trigger r before update on t execute function refuse(); alter table t enable replica trigger r`},
		{reason: "on partitions too", audit: `('d', 1, '{}')`, rows: "(1)", schema: refuse + `
			create table t (id int primary key) partition by list (id); create table a partition of t default;
			create trigger a after insert on t for each row execute function refuse(); alter table t enable always trigger a`},
		{reason: "an ALWAYS rule is off", audit: `('i', 1, null)`,
			schema: plainTable + "create rule keep as on delete to t do instead nothing; alter table t enable always rule keep"},
	})
}

func TestChangesThatDoNotFit(t *testing.T) {
	runScenarios(t, []scenario{
		{reason: "an updated row is missing", schema: plainTable, audit: `('u', 2, '{"v": "x"}')`, rows: "(1,today)", warning: "finds no row"},
		{reason: "an inserted row is missing", schema: plainTable, audit: `('i', 2, null)`, rows: "(1,today)", warning: "finds no row"},
		{reason: "a column has been dropped", schema: plainTable, audit: `('u', 1, '{"v": "x", "w": 1}')`, rows: "(1,x)", warning: "t.w"},
		{reason: "a NOT NULL column has been added", schema: "create table t (id int primary key, n int not null, d int not null default 7)",
			audit: `('d', 1, '{}')`, rows: "(1,0,7)", warning: "no old value for n."},
		{reason: "the trail is empty", schema: plainTable, rows: "(1,today)", warning: "returns no rows",
			rewind: config.Rewind{Changes: queries("select now() as at, 't' as table, 'u' as op, 1 as key, '' as old where false")}},

		{reason: "an unknown op", schema: plainTable, audit: `('truncate', 1, '{}')`, err: `op is "truncate"`},
		{reason: "no old values", schema: plainTable, audit: `('u', 1, null)`, err: "old is null"},
		{reason: "old is not a row", schema: plainTable, audit: `('u', 1, 'words')`, err: "neither JSON nor YAML"},
		{reason: "a key of no column", schema: plainTable, audit: `('i', '{"pk": 1}', null)`, err: `no column "pk"`},
		{reason: "a null key", schema: plainTable, audit: `('i', '{"id": null}', null)`, err: `key has null for "id"`},
		{reason: "a key that is not unique", schema: plainTable + "insert into t values (2, 'today')",
			audit: `('i', '{"v": "today"}', null)`, err: "its key matches several rows"},
		{reason: "a deleted row that is still there", schema: plainTable, audit: `('d', 1, '{}')`, err: "duplicate key"},
		{reason: "an unknown table", audit: `('i', 1, null)`, err: `there is no table "t"`},
		{reason: "no time", schema: plainTable, rewind: changes(`(null, '{}')`, "at, old"), err: "at is null"},
		{reason: "a missing column", schema: plainTable, rewind: changes(`(now())`, "at"), err: `no column "old"`},
	})
}
