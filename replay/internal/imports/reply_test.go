package imports

import (
	"strings"
	"testing"
)

func TestRecordsAreFoundInAReply(t *testing.T) {
	const list, rows = `[{"id":1,"tags":[{"n":1}]},{"id":2}]`, "id|tags\n1|[{\"n\":1}]\n2|"
	for _, test := range []struct {
		reason, name, content string
		settings              settings
		want, warning         string
	}{
		{reason: "one list needs no setting", content: `{"tickets":` + list + `,"next_page":null,"count":2}`, want: rows},
		{reason: "however deep", content: `{"data":{"shop":{"tickets":{"nodes":` + list + `}}}}`, want: rows},
		{reason: "lists of values and empty ones are no records", content: `{"errors":[],"ids":[1],"a":{"b":` + list + `}}`, want: rows},
		{reason: "a reply may have an id", content: `{"jsonrpc":"2.0","id":1,"result":` + list + `}`, want: rows},
		{reason: "a path picks one", content: `{"a":{"b":` + list + `,"c":[{"x":1}]}}`, settings: settings{Records: "a.b"}, want: rows},
		{reason: "a key may hold a dot", content: `{"a":{"b":[{"x":1}]},"a.b":` + list + `}`, settings: settings{Records: "a.b"}, want: rows},
		{reason: "a path reads every page", content: `{"a":{"b":[]}} {"a":{"b":` + list + `}}`, settings: settings{Records: "a.b"}, want: rows},
		{reason: "lines that hold lists stay rows", content: `{"id":1,"tags":[{"n":1}]}` + "\n" + `{"id":2}`, want: rows},
		{reason: "pages get a hint", content: `{"next":1,"a":[{}]} {"next":2}`, want: "next|a\n1|[{}]\n2|", warning: "pages"},
		{reason: "one line is one row", name: "t.jsonl", content: `{"id":1}`, want: "id\n1"},
		{reason: "one object is one row, and says so", content: `{"error":"denied"}`, want: "error\ndenied", warning: "one row"},
		{reason: "a record is not its list", content: `{"id":1,"a":{"b":[{}]}}`, want: "id|a\n1|{\"b\":[{}]}", warning: "one row"},
		{
			reason: "a query may unpack the reply itself", content: `{"_embedded":{"b":[{}]}}`,
			settings: settings{Types: map[string]string{"embedded": "json"}}, want: "embedded\n{\"b\":[{}]}", warning: "one row",
		},
	} {
		if test.name == "" {
			test.name = "t.json"
		}
		test.settings.File = write(t, test.name, test.content)
		got, warnings, err := read(test.settings)
		if err != nil || got != test.want || !strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
			t.Errorf("%s: got %v, the warnings %q and\n%s", test.reason, err, warnings, got)
		}
	}
}

func TestRepliesInDoubtAreRefused(t *testing.T) {
	for _, test := range []struct{ content, records, want string }{
		{`{"a":{"b":[{}]},"c":[{}]}`, "", `several lists of records: "a.b", "c"`},
		{`{"id":1,"comments":[{}]}`, "", "records: comments"},
		{`{"a":{"b":[{}]}}`, "a", `Set records to the path of one: "a.b"`},
		{`{"a":{"b":null}}`, "a.b", `no list under "a.b"`},
		{`{"a":{"b":[{"x":1}]}} {"error":1}`, "a.b", `no key "a"`},
		{`{"a":{"b":[{"x":1},`, "", "cut short"},
		{strings.Repeat(`{"a":`, 300) + "[{}]" + strings.Repeat("}", 300), "", "200 deep"},
	} {
		_, _, err := read(settings{File: write(t, "t.json", test.content), Records: test.records})
		wantError(t, err, test.want)
	}
}
