package rewind

import (
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestCreated(t *testing.T) {
	created := func(table string) config.Rewind { return config.Rewind{Created: map[string]string{table: "at"}} }
	table := func(columnType, values string) string {
		return "create table t (at " + columnType + " unique); insert into t values " + values + ";"
	}
	runScenarios(t, []scenario{
		{reason: "only strictly newer rows go", rewind: created("*"), rows: `("2024-01-10 12:00:00+00") ()`,
			schema: table("timestamptz", "('2024-01-10 12:00Z'), ('2024-01-10 12:00:00.000001Z'), (null)")},
		{reason: "a date keeps the case's own day", rewind: created("t"), rows: "(2024-01-10)",
			schema: table("date", "('2024-01-10'), ('2024-01-11')")},
		{reason: "Unix seconds", rewind: created("t"), rows: "(1704888000)", schema: table("int", "(1704888000), (1704888001)")},
		{reason: "Unix milliseconds", rewind: created("t"), rows: "(1704888000000)", schema: table("bigint", "(1704888000000), (1704888000001)")},
		{reason: "a table's own column wins over the star", rewind: config.Rewind{Created: map[string]string{"*": "at", "t": "paid"}},
			schema: "create table t as select date '2025-01-01' as at, date '2023-01-01' as paid", rows: "(2025-01-01,2023-01-01)"},
		{reason: "a newer row makes way for a deleted one with its unique value", rewind: created("t"), rows: "(1,a,2023-01-01)",
			schema: "create table t (id int primary key, v text unique, at date); insert into t values (2, 'a', '2024-03-01')",
			audit:  `('d', 1, '{"v": "a", "at": "2023-01-01"}')`},
		{reason: "changes come first", rewind: created("t"), audit: `('u', 1, '{"at": "2023-01-01"}')`, rows: "(1,2023-01-01)",
			schema: "create table t (id int primary key, at date); insert into t values (1, '2024-02-01')"},
		{reason: "the star passes over text", rewind: created("*"), schema: table("text", "('2025')"), rows: "(2025)", warning: "stay visible"},
		{reason: "the star finds nothing", rewind: created("*"), schema: plainTable, rows: "(1,today)", warning: "hides nothing"},
		{reason: "a named column must be a time", rewind: created("t"), schema: table("text", "('2025')"), err: "not a time"},
		{reason: "a named column must exist", rewind: created("t"), schema: plainTable, err: `no column "at"`},
	})
}
