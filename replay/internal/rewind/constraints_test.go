package rewind

import (
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestOldRowsNeedNotMeetNewerConstraints(t *testing.T) {
	const then, null, two = `('u', 1, '{"v": "then"}')`, `('u', 1, '{"v": null}')`, "insert into t values (2, 'then');"
	const breaks, noValue = "insert into t values (7, 'then')", "insert into t values (7, null)"
	const parts = "create table t (id int primary key, v text) partition by list (id); create table p partition of t default;" +
		"insert into t values (1, 'today');"
	runScenarios(t, []scenario{
		{reason: "a check", schema: plainTable + "alter table t add constraint c check (v <> 'then')",
			audit: then, rows: "(1,then)", warning: "break the check c", refused: breaks},
		{reason: "two that are NOT VALID, and a deleted row", audit: `('d', 2, '{"v": "then"}')`, rows: "(1,today) (2,then)",
			schema: plainTable + "alter table t add check (v <> 'then') not valid, add check (length(v) = 5) not valid", warning: "break", refused: breaks},
		{reason: "a partition's, from its parent", schema: parts + "alter table t add check (v <> 'then')",
			audit: then, rows: "(1,then)", warning: "break", refused: breaks},
		{reason: "a domain's, from the one beneath", audit: then, rows: "(1,then)", warning: "break", refused: breaks,
			schema: "create domain a as text check (value <> 'then'); create domain b as a;" + plainTable + "alter table t alter v type b"},
		{reason: "NOT NULL", schema: plainTable + "alter table t alter v set not null", audit: null, rows: "(1,)",
			warning: "NOT NULL on t.v", refused: noValue},
		{reason: "NOT NULL on a partition", schema: parts + "alter table t alter v set not null", audit: null, rows: "(1,)",
			warning: "NOT NULL on t.v", refused: noValue},
		{reason: "NOT NULL on a domain", schema: "create domain a as text not null;" + plainTable + "alter table t alter v type a",
			audit: null, rows: "(1,)", warning: "the domain a", refused: noValue},
		{reason: "a unique key that is referred to", audit: then, rows: "(1,then) (2,then)", warning: "the index t_v_key", refused: breaks,
			schema: plainTable + two + "alter table t add unique (v); create table child (v text references t (v))"},
		{reason: "a unique index on an expression", schema: plainTable + two + "create unique index on t (lower(v))",
			audit: then, rows: "(1,then) (2,then)", warning: "break", refused: breaks},
		{reason: "an exclusion", schema: plainTable + two + "alter table t add exclude (v with =)",
			audit: then, rows: "(1,then) (2,then)", warning: "break", refused: breaks},
		{reason: "the user's own SQL", schema: plainTable + "alter table t add check (v <> 'then') not valid",
			rewind: config.Rewind{SQL: queries("update t set v = 'then'")}, rows: "(1,then)", refused: breaks},
		{reason: "the primary key stays", schema: plainTable, audit: `('u', 1, '{"id": null}')`, err: "violates not-null",
			refused: "insert into t values (1)"},
	})
}

func TestFunctionsMayRelyOnTheSearchPath(t *testing.T) {
	const functions = plainTable + `create function low(text) returns text immutable return lower($1);
		create function loose(text) returns text language plpgsql immutable as 'begin return low($1); end';`
	const then = `('u', 1, '{"v": "Then"}'), ('d', 2, '{"v": "Gone"}')`
	runScenarios(t, []scenario{
		{reason: "an index", schema: functions + "create unique index on t (loose(v))", audit: then, rows: "(1,Then) (2,Gone)"},
		{reason: "a generated column", schema: functions + "alter table t add g text generated always as (loose(v)) stored",
			audit: then, rows: "(1,Then,then) (2,Gone,gone)"},
		{reason: "a check that old rows break", schema: functions + "alter table t add check (loose(v) = v)",
			audit: then, rows: "(1,Then) (2,Gone)", warning: "break", refused: "insert into t values (7, 'New')"},
	})
}
