package actionfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wide(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const first = `{"id": 9007199254740993, "input": "Chào", "actions": [{"kind": "pay", "fields": {"sum": 47.00}, "at": 3}], "x": 1}`
	const second = `{"id": "b", "actions": null}`
	const lines = first + "\n" + second + "\n"
	want := []recorder.Case{
		{
			ID: "9007199254740993", Input: recorder.Fields{"message": "Chào"},
			Human: []recorder.Action{{Kind: "pay", Fields: recorder.Fields{"sum": json.Number("47.00")}}},
		},
		{ID: "b", Human: []recorder.Action{}},
	}
	for name, content := range map[string]string{
		"plain":                lines,
		"no last line feed":    strings.TrimSpace(lines),
		"byte order mark":      "\uFEFF" + lines,
		"CRLF and blank lines": "\r\n" + strings.ReplaceAll(lines, "\n", "\r\n \r\n"),
		"UTF-16, little":       wide(binary.LittleEndian, "\uFEFF"+lines),
		"UTF-16, big":          wide(binary.BigEndian, "\uFEFF"+lines),
		"UTF-16, no mark":      wide(binary.LittleEndian, lines),
		"an array":             " [\n" + first + ",\n" + second + "\n]\n",
		"indented":             strings.ReplaceAll(lines, ", ", ",\n  "),
	} {
		got, err := ReadHuman(file(t, content))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestFaultsNameTheFileAndLine(t *testing.T) {
	const sound = `{"id": "a", "actions": []}`
	action := func(text string) string { return `{"id": "b", "actions": [` + text + `]}` }
	for line, says := range map[string]string{
		sound:                          "case a is also on line 1",
		`{"id": "b"}`:                  `the record has no "actions"`,
		`{"id": "b", "actions": {}}`:   `the record has no "actions"`,
		`{"case": "b", "actions": []}`: `the record has no "id"`,
		`{"id": "b", "act`:             "the file ends in the middle",
		`{'id': 'b'}`:                  "the record is not JSON",
		`]`:                            "the brackets do not close",
		`7`:                            "the record is not an object",
		"{\"id\": \"caf\xe9\"}":        "the record is not UTF-8",
		action(`null`):                 `actions[0] has no "kind"`,
		action(`{"kind": "pay", "args": {"sum": 1}}`):                `actions[0] has "args" and no "fields"`,
		action(`{"kind": "pay", "fields": "{}"}`):                    `actions[0] has a "fields" of the wrong type`,
		action(`{"kind": "pay", "status": "ok"}`):                    `actions[0] has the status "ok"`,
		action(strings.Repeat(`{},`, 10_000) + `{}`):                 "the record passes the limit of 10,000 actions",
		action(strings.Repeat("[", 199) + strings.Repeat("]", 199)):  "the record passes the limit of JSON nested 200 deep",
		action(strings.Repeat("[", 20_000)):                          "the record passes the limit of JSON nested 200 deep",
		`{"id": "b", "input": "` + strings.Repeat("x", 1<<20) + `"}`: "the input passes the limit of 1 MiB",
	} {
		if _, err := ReadHuman(file(t, sound+"\r\n\r\n"+line)); err == nil || !strings.Contains(err.Error(), "f.jsonl:3: "+says) {
			t.Errorf("%.60s: error = %v, want line 3 and %q", line, err, says)
		}
	}
}

func TestFaultsOfAWholeFile(t *testing.T) {
	var many strings.Builder
	for i := range 100_001 {
		fmt.Fprintf(&many, `{"id":%d,"actions":[]}`+"\n", i)
	}
	for content, says := range map[string]string{
		"":                             "has no records",
		"[]":                           "has no records",
		`[{"id": 1, "actions": []}`:    "f.jsonl:1: ",
		`[{"id": 1, "actions": []}][]`: "the brackets do not close",
		many.String():                  "f.jsonl:100001: the file passes the limit of 100,000 cases",
	} {
		if _, err := ReadHuman(file(t, content)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.60s: error = %v, want %q", content, err, says)
		}
	}
}

func TestTheAgentsFile(t *testing.T) {
	cases := []recorder.Case{{ID: "1"}, {ID: "2"}}
	const trials = `{"case": 1, "trial": 0.0, "actions": []}` + "\n" + `{"case": "1", "actions": []}` + "\n"
	got, err := ReadAgent(file(t, trials), cases)
	want := map[string][]recorder.Recording{
		"1": {{Trial: 0, Actions: []recorder.Action{}}, {Trial: 1, Actions: []recorder.Action{}}},
		"2": {{Trial: 1, Problems: []recorder.Problem{absent}}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for line, says := range map[string]string{
		`{"case": 3, "actions": []}`:               `the human's file has no case "3"`,
		`{"case": 1, "trial": 1, "actions": []}`:   "trial 1 of case 1 is also on line 2",
		`{"case": 2, "trial": 1.5, "actions": []}`: `"trial" is not a whole number`,
	} {
		if _, err := ReadAgent(file(t, trials+line), cases); err == nil || !strings.Contains(err.Error(), "f.jsonl:3: "+says) {
			t.Errorf("%s: error = %v, want line 3 and %q", line, err, says)
		}
	}
}
