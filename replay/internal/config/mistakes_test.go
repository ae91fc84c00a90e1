package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachMistakeGetsOneMessage(t *testing.T) {
	replace := func(old, with string) string { return strings.Replace(minimal, old, with, 1) }
	for _, test := range []struct{ reason, text, cause, remedy string }{
		{"a typo is not also a missing key", replace("{query", "{qeury"), `:2: cases: unknown key "qeury"`, `Did you mean "query"?`},
		{"an unknown section", minimal + "extras: {}", `:5: unknown key "extras"`, "nearest known key"},
		{"a key that lost its indentation", minimal + "timeout: 5s", `:5: unknown key "timeout"`, "belongs at agent.timeout"},
		{"a typo within compare", minimal + "compare: {kinds: {a: {mony: true}}}", `:5: compare.kinds.a: unknown`, `"money"`},
		{"a typo that a merge brings in", minimal + "agent: {<<: {timeuot: 1s}}", `unknown key "timeuot"`, `"timeout"`},
		{"a key's typo must not show a password", minimal + "source: {url:pg://u:hunter2@h}", `"url…"`, "key: value"},
		{"a repeated key", minimal + "version: 1", `:5: the key "version" is already on line 1`, "remove one"},
		{"a repeated id", replace("1}", "1, skip: {7: a, '7': b}}"), `cases.skip: the key "7" is already`, "remove one"},
		{"a comma in braces cuts a query", replace("select 1", "select 1, 2"), `:2: cases: "2" has no value`, "quotes"},
		{"a JSON operator starts a comment", minimal + "stripe:\n  charges: select a #>> '{b}' from c", ":6: stripe.charges", "block"},
		{"a colon in SQL makes a key", minimal + "rewind:\n  sql:\n    - select 'a: b'", ":7: rewind.sql[0]: expected one", "quotes"},
		{"a tag would vanish", minimal + "source: {url: !env URL}", ":5: source.url: YAML takes !env", "${NAME}"},
		{"a command as one string", minimal + "agent: {command: node agent.js}", ":5: agent.command: expected a list", "[node, agent.js]"},
		{"a section as a value", minimal + "source: prod.dump", ":5: source: expected keys", "url, dump"},
		{"env as a list", minimal + "agent: {env: [A=1]}", ":5: agent.env: expected names", "name: value"},
		{"a list for a document", "- a", ": expected keys with values, but found a list", "version, source"},
		{"a timeout without a unit", minimal + "agent: {timeout: 30}", ":5: agent.timeout: 30 has no unit", "30s"},
		{"a timeout in words", minimal + "agent: {timeout: soon}", "not a length of time", "2m"},
		{"no time at all", minimal + "agent: {timeout: 0s}", "no time", "2m"},
		{"a word for a number", replace("1}", "1, last: all}"), `cases.last: "all" is not a whole number`, "digits"},
		{"a word for a flag", replace("2}", "2, optional: maybe}"), "human[0].optional", "one of the two"},
		{"too many cases", replace("1}", "1, last: 100_001}"), ":2: cases.last: 100001 is over the limit of 100,000", "Lower"},
		{"no cases", replace("1}", "1, last: 0}"), "no case", "1 or more"},
		{"no human source", "version: 1\ncases: {query: select 1}\nhuman: []", ":3: human: nothing says", "Add a source"},
		{"a source without a query", minimal + "  - kind: email", ":5: human[1].query", "case_id"},
		{"no version", replace("version: 1\n", ""), "version: the config does not say", "version: 1"},
		{"a newer version's keys are not faults", replace("version: 1", "version: 2\nnovel: 1"), ":1: version", "Upgrade"},
		{"an unset variable", minimal + "stripe:\n  charges: ${UNSET_Q}", ":6: stripe.charges: the variable UNSET_Q", "export"},
		{"two sources", minimal + "source: {url: a, dump: b}", ":5: source: both", "Keep"},
		{"an unknown provider", minimal + "postgres: {provider: cloud}", `postgres.provider: "cloud"`, "download or server"},
		{"a missing setup file", minimal + "setup: [absent.sql]", ":5: setup[0]: cannot read", "relative"},
		{"a grant left open", minimal + "role: {update: [orders(a, b]}", `role.update[0]: "orders(a, b"`, "some of its columns"},
		{"no columns must not mean all", minimal + "role: {update: [orders()]}", "lacks a column", "parentheses"},
		{"a delete of columns", minimal + "role: {delete: [orders(a)]}", "role.delete[0]", "just orders"},
		{"an alias within itself", minimal + "agent: &a {<<: [*a, *a]}", "nests over 50", "alias"},
		{"an empty file", "# nothing\n---\n", "no settings", "version: 1"},
		{"a second document", minimal + "---\nversion: 1", ":5: a second YAML document", "---"},
		{"a tab", minimal + "agent:\n\ttimeout: 1s", ":6: this line is indented with a tab", "spaces"},
		{"a tab further down", minimal + "agent:\n  timeout: 1s\n\tcommand: [a]", ":7: this line is indented with a tab", "spaces"},
		{"a bare variable in braces", minimal + "agent:\n  env: {A: ${B}}", ":6: inside [ ] or { }", "quotes"},
		{"a bare variable in brackets", minimal + "agent:\n  command: [a, ${B}]", ":6: inside [ ] or { }", "quotes"},
		{"a bare star", minimal + "rewind:\n  created: {*: at}", ":6: YAML takes a leading *", "quotes"},
		{"a tab in a block is no slip", minimal + "a: |\n  b\n  \tc\nd: [", "not valid YAML", "brackets"},
		{"Latin-1", minimal + "# caf\xe9", ":5: this line is not UTF-8", "Save"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			_, err := Load(write(t, test.text))
			if err == nil {
				t.Fatal("no error")
			}
			cause, remedy, _ := strings.Cut(err.Error(), ".\n")
			if !strings.Contains(cause, test.cause) || !strings.Contains(remedy, test.remedy) || strings.Contains(remedy, "\n") {
				t.Errorf("want one message with %q and %q, got:\n%v", test.cause, test.remedy, err)
			}
		})
	}
}

func TestFaultsComeTogetherInTheFilesOrder(t *testing.T) {
	_, err := Load(write(t, "postgres: {provider: x}\n"+minimal+"agent: {timeout: 5}\nrol: {}"))
	wantError(t, err, "download or server\nreplaydiff.yaml:6: agent.timeout", "minutes\nreplaydiff.yaml:7: unknown key")

	text := minimal
	for i := range 25 {
		text += fmt.Sprintf("key%d: 1\n", i)
	}
	_, err = Load(write(t, text))
	wantError(t, err, `"key9"`, "and 15 more")
}

func TestTheDiffersComplaintsGetTheirLine(t *testing.T) {
	file := write(t, minimal+"compare:\n  kinds:\n    email:\n      mentions:\n        body: '('\n")
	_, err := Load(file)
	wantError(t, err, "replaydiff.yaml:9: compare.kinds.email.mentions.body: ")
	_, err = LoadRules(file)
	wantError(t, err, "replaydiff.yaml:9: compare.kinds.email.mentions.body: ")
}
