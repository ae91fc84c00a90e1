package toolschema

import (
	"fmt"
	"strings"
	"testing"
)

func describe(tool Tool) string {
	names := map[Flaw]string{Unchecked: "unchecked", OpenObject: "open", FreeString: "free", NoAllowlist: "unlisted", AnyValue: "any"}
	var gaps []string
	for _, gap := range tool.Gaps() {
		gaps = append(gaps, names[gap.Flaw]+" "+strings.TrimPrefix(gap.Path, "#/properties/"))
	}
	return strings.Join(gaps, ", ")
}

func TestGaps(t *testing.T) {
	const defs = `{
		"text": {"type": "string"},
		"a/b": {"$anchor": "short", "type": "string", "maxLength": 9},
		"tree": {"type": "object", "additionalProperties": false,
			"properties": {"label": {"type": "string"}, "children": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}},
		"loop": {"$ref": "#/$defs/loop"}}`
	for _, c := range []struct{ reason, properties, want string }{
		{"a bound string and a number are fine", `"a": {"type": "string", "maxLength": 9}, "n": {"type": "integer"}`, ""},
		{"an enum is not free", `"a": {"type": "string", "enum": ["x"]}, "b": {"const": "x"}, "c": false`, ""},
		{"nor is a date, or a pattern of bounded length", `"a": {"type": "string", "format": "date"},
			"b": {"type": "string", "pattern": "^ch_\\w{24}$"}`, ""},
		{"a pattern may leave the length open", `"a": {"type": "string", "pattern": "^ch_\\w+$"},
			"b": {"type": "string", "pattern": "^x|y$"}`, "free a, free b"},
		{"a nullable string is a string", `"a": {"type": ["string", "null"]}`, "free a"},
		{"no type lets anything in", `"a": {}, "b": true, "c": {"maxLength": 3}`, "any a, any b, any c"},
		{"an inner object must be closed too", `"a": {"type": "object"}`, "open a"},
		{"a map is open", `"a": {"type": "object", "additionalProperties": {"type": "integer"}}`, "open a"},
		{"so is one by pattern", `"a": {"type": "object", "additionalProperties": false, "patternProperties": {".": {}}}`, "open a"},
		{"items count", `"a": {"type": "array", "items": {"type": "string"}}, "b": {"type": "array"}`, "free a/items, any b/items"},
		{"tuples of both drafts", `"a": {"type": "array", "prefixItems": [{"type": "string"}], "maxItems": 1},
			"b": {"type": "array", "items": [{"type": "integer"}]}`, "free a/prefixItems/0, any b/items"},
		{"every branch must hold", `"a": {"anyOf": [{"type": "null"}, {"type": "string"}]},
			"b": {"oneOf": [{"type": "object"}, {"type": "integer"}]}`, "free a/anyOf/1, open b/oneOf/0"},
		{"a bound beside the branches covers them", `"a": {"maxLength": 5, "anyOf": [{"type": "null"}, {"type": "string"}]}`, ""},
		{"one part of an allOf is enough", `"a": {"allOf": [{"$ref": "#/$defs/text"}, {"maxLength": 5}]}`, ""},
		{"unevaluatedProperties closes an allOf", `"a": {"unevaluatedProperties": false,
			"allOf": [{"type": "object", "properties": {"x": {"type": "string"}}}]}`, "free a/allOf/0/properties/x"},
		{"a reference is followed", `"a": {"$ref": "#/$defs/text"}, "b": {"$ref": "#/$defs/a~1b"}, "c": {"$ref": "#short"}`, "free #/$defs/text"},
		{"a cycle is walked once", `"a": {"$ref": "#/$defs/tree"}, "self": {"$ref": "#"}`, "free #/$defs/tree/properties/label"},
		{"a reference to itself bounds nothing", `"a": {"$ref": "#/$defs/loop"}`, "any #/$defs/loop"},
		{"other references are not followed", `"a": {"$ref": "other.json"}, "b": {"$ref": "#/$defs/none"}`, "unchecked a, unchecked b"},
		{"targets need a list", `"tableName": {"$ref": "#short"}, "file_id": {"$ref": "#short"}, "url": {"enum": ["x"]}`, "unlisted #short"},
		{"in lists too", `"paths": {"type": "array", "items": {"type": "string", "maxLength": 9}}`, "unlisted paths/items"},
		{"a format makes a target", `"a": {"type": "string", "format": "uri", "maxLength": 9}`, "unlisted a"},
		{"a pattern that fixes the host is a list", `"url": {"type": "string", "maxLength": 99, "pattern": "^https://shop\\.example/"}`, ""},
		{"one that fixes only the form is not", `"url": {"type": "string", "maxLength": 99, "pattern": "^https://"},
			"table": {"type": "string", "pattern": "^[a-z_]{1,63}$"}`, "unlisted table, unlisted url"},
		{"a bad schema is not passed", `"a": {"type": "string", "maxLength": "nine"}`, "unchecked #"},
	} {
		tools, err := Read(fmt.Appendf(nil, `{"name": "t", "inputSchema":
			{"type": "object", "additionalProperties": false, "properties": {%s}, "$defs": %s}}`, c.properties, defs))
		if err != nil {
			t.Fatalf("%s: %v", c.reason, err)
		}
		if got := describe(tools[0]); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}

func TestForms(t *testing.T) {
	for file, want := range map[string]string{
		`[{"type": "function", "function": {"name": "t", "parameters": {"type": "object"}}}]`: "open #",
		`{"tools": [{"type": "function", "name": "t", "parameters": {}}]}`:                    "open #",
		`[{"name": "t", "input_schema": {"type": "object"}}]`:                                 "open #",
		`{"result": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}]}}`:           "open #",
		`[{"type": "function", "function": {"name": "t"}}]`:                                   "",
		`[{"type": "bash_20250124", "name": "t"}]`:                                            "unchecked #",
		`[{"name": "t", "schema": {"type": "object"}}]`:                                       "unchecked #",
	} {
		if tools, err := Read([]byte(file)); err != nil || len(tools) != 1 || tools[0].Name != "t" || describe(tools[0]) != want {
			t.Errorf("%s: got %+v, %v; want %q", file, tools, err, want)
		}
	}
	for _, file := range []string{"", "[1]", `{"a": 1}`, strings.Repeat("[", 300)} {
		if _, err := Read([]byte(file)); err == nil {
			t.Errorf("%.20s was read as tools", file)
		}
	}
}

func TestManyAlternativesAreNotPassed(t *testing.T) {
	choice := `{"anyOf": [{"type": "integer"}, {"type": "number"}]}`
	tools, err := Read([]byte(`{"name": "t", "input_schema": {"type": "object", "additionalProperties": false,
		"properties": {"a": {"allOf": [` + strings.Repeat(choice+",", 40) + choice + `]}}}}`))
	if err != nil || describe(tools[0]) != "unchecked #" {
		t.Errorf("got %+v, %v", tools, err)
	}
}
