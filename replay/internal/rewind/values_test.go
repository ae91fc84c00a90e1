package rewind

import (
	"encoding/json"
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func column(columnType, today string) string {
	return "create table t (id int primary key, v " + columnType + "); insert into t values (1, " + today + ");"
}

func update(old string) string { return `('u', 1, $$` + old + `$$)` }

func TestValuesComeBackAsTheyWere(t *testing.T) {
	const hstore = "create extension hstore;"
	asText := func(old, flag string) config.Rewind {
		return changes(`('2024-02-01', $$`+old+`$$, `+flag+`)`, "at, old, json_as_text")
	}
	runScenarios(t, []scenario{
		{reason: "text that looks like a number", schema: plainTable, audit: update("v: 1e3"), rows: "(1,1e3)"},
		{reason: "a symbol is a key, and so is a string with a colon", schema: column("jsonb", "null"), audit: update("v:\n  \":k\": 1\n  :s: 2\n"),
			rows: `(1,"{""s"": 2, "":k"": 1}")`},
		{reason: "a Python list", schema: column("text[]", "null"), audit: update(`{"v": "['a,b', \"it's\", None, 'None', '\\xe9']"}`),
			rows: `(1,"{""a,b"",it's,NULL,None,é}")`},
		{reason: "of decimals", schema: column("numeric[]", "null"), audit: update(`{"v": "[Decimal('1.50')]"}`), rows: "(1,{1.50})"},
		{reason: "an array as Postgres prints it", schema: column("int[]", "null"), audit: update(`{"v": "[0:0]={1}"}`), rows: "(1,[0:0]={1})"},
		{reason: "hstore as an object", schema: hstore + column("hstore", "null"), audit: update(`{"v": {"a": "1", "b": null}}`),
			rows: `(1,"""a""=>""1"", ""b""=>NULL")`},
		{reason: "hstore as Python prints it", schema: hstore + column("hstore", "null"), audit: update(`{"v": "{'a': '1'}"}`),
			rows: `(1,"""a""=>""1""")`},
		{reason: "a JSON scalar in a row of texts", schema: column("jsonb", "null"), audit: update(`{"id": "1", "v": "12"}`), rows: "(1,12)"},
		{reason: "a JSON string there", schema: column("jsonb", "null"), audit: update(`{"id": "1", "v": "\"a\""}`), rows: `(1,"""a""")`},
		{reason: "a JSON null there", schema: column("jsonb", "null"), audit: update(`{"id": "1", "v": "null"}`), rows: "(1,null)"},
		{reason: "a JSON string in a typed row", schema: column("jsonb", "null"), audit: update(`{"id": 1, "v": "[1]"}`), rows: `(1,"""[1]""")`},
		{reason: "the query says that it is text", schema: column("json", "null"), rewind: asText(`{"v": "[1,  2]"}`, "true"), rows: `(1,"[1,  2]")`},
		{reason: "or that it is not", schema: column("jsonb", "null"), rewind: asText(`{"v": "12"}`, "false"), rows: `(1,"""12""")`},
		{reason: "a serialized column keeps the trail's YAML", schema: column("text", `E'---\na: 1\n'`), audit: update("---\nv:\n  :b: :c\n"),
			rows: "(1,\"---\n:b: :c\n\")"},
		{reason: "or follows today's", schema: column("text", `E'---\n:z: :a\n:b: 1\n'`), audit: update(`{"v": {"b": "007", "z": "c"}}`),
			rows: "(1,\"---\n:z: :c\n:b: '007'\n\")"},
		{reason: "stars that the application stores", schema: column("text", "'****4242'"), audit: update(`{"v": "****1881"}`), rows: "(1,****1881)"},
	})
}

func TestValuesThatCannotBeKnownAreNotWritten(t *testing.T) {
	const kept, lost, withheld = "(1,today)", "t.v are not taken back", "withholds"
	runScenarios(t, []scenario{
		{reason: "django-auditlog's mask", schema: plainTable, audit: update(`{"v": "**id"}`), rows: kept, warning: withheld},
		{reason: "Laravel's left redactor", schema: plainTable, audit: update(`{"v": "###d"}`), rows: kept, warning: withheld},
		{reason: "and its right one", schema: plainTable, audit: update(`{"v": "pa##########"}`), rows: kept, warning: withheld},
		{reason: "a masked number", schema: column("numeric", "5"), audit: update(`{"v": "**.50"}`), rows: "(1,5)", warning: withheld},
		{reason: "a placeholder of the application's choice, in a deleted row too", schema: plainTable, rows: kept + " (2,)", warning: withheld,
			rewind: config.Rewind{Changes: queries(`select 't' as table, true as pairs, * from (values
				('2024-02-01', 'u', 1, '{v: [n/a, n/a]}'), ('2024-02-02', 'd', 2, '{v: n/a}')) a (at, op, key, old)`)}},
		{reason: "a label with no number", schema: column("int", "1"), audit: update(`{"v": "paid"}`), rows: "(1,1)", warning: "holds a label"},
		{reason: "a label on which the rows disagree", schema: column("int", "1") + "insert into t values (2, 2), (3, 7)", warning: "holds a label",
			rows: "(1,1) (2,2) (3,7)", rewind: config.Rewind{Changes: queries(`select 't' as table, 'u' as op, true as pairs, * from (values
				('2023-01-01', 1, '{v: [a, paid]}'), ('2023-01-01', 2, '{v: [a, paid]}'), ('2024-02-01', 3, '{v: [paid, b]}')) a (at, key, old)`)}},
		{reason: "a label that the type has lost costs only its column", audit: update(`{"v": "gone", "n": 1}`), rows: "(1,a,1)", warning: lost,
			schema: "create type e as enum ('a');" + column("e", "'a'") + "alter table t add n int"},
		{reason: "a text that is too long today", schema: column("varchar(5)", "'today'"), audit: update(`{"v": "yesterday"}`), rows: kept, warning: lost},
		{reason: "a mapping in an unknown format", schema: plainTable, audit: update(`{"v": {"a": 1}}`), rows: kept, warning: lost},
		{reason: "a string or a number", schema: column("jsonb", "'1'"), audit: update(`{"v": "12"}`), rows: "(1,1)", warning: "json_as_text"},
	})
}

func TestAnOddChangeCostsOnlyTheCasesThatSeeItsRow(t *testing.T) {
	runScenarios(t, []scenario{
		{reason: "the row is named", schema: plainTable, audit: `('u', 1, null)`, err: "the update on t (id = 1) at 2024-02-01T00:00:00Z"},
		{reason: "the row was inserted later", schema: plainTable, audit: `('i', 1, null), ('u', 1, null)`, warning: "(id = 1)"},
		{reason: "or created later", schema: column("date", "'2024-01-20'"), audit: `('u', 1, null)`, warning: "(id = 1)",
			rewind: config.Rewind{Created: map[string]string{"t": "v"}}},
		{reason: "an older change gives all of it", schema: plainTable, audit: `('u', 1, '{"id": 1, "v": "then"}'), ('u', 1, null)`,
			rows: "(1,then)", warning: "(id = 1)"},
		{reason: "a part is not enough", schema: plainTable, audit: `('u', 1, '{"v": "then"}'), ('u', 1, null)`, err: "(id = 1)"},
		{reason: "a refused change leaves its neighbours alone", schema: plainTable + "insert into t values (2, 'b')", rows: "(1,then)",
			audit: `('i', 2, null), ('d', 2, '{}'), ('u', 1, '{"v": "then"}')`, warning: "duplicate key"},
	})
}

func FuzzOldValues(f *testing.F) {
	for _, seed := range []string{`['a', "b\\", None, UUID('1')]`, "---\n:a: [1, {b: :c}]\n", "--- !ruby/range\nbegin: [1]\n", "--- &a [*a]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := json.Marshal(parsePython(text)); err != nil {
			t.Error(err)
		}
		if row, err := parseYAML(text); err == nil {
			_, _ = encodeJSON(row) // it may refuse, but must end
		}
		value := deserialized(text)
		if span, ok := value.(rubyRange); ok {
			value = span.String()
		}
		_, _ = encodeYAML(new(yamlWriter).node(value, parseNode(text))) // it may refuse, but not panic
	})
}
