package declared

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

const good = `{"kind": "escalate"}` + "\n"

// nested is an action whose JSON is depth deep.
func nested(depth int) string {
	return `{"kind":"a","fields":{"b":` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + "}}"
}

// sized is an action of size bytes.
func sized(size int) string { return `{"kind":"` + strings.Repeat("x", size-len(`{"kind":""}`)) + `"}` }

func TestRead(t *testing.T) {
	got, err := Read(strings.NewReader("\ufeff" + `{"kind":"refund","fields":{"amount":47.00},"idempotency_key":"k"}` +
		"\r\n \r\n\ufeff" + `{"kind":"escalate","fields":null,"idempotency_key":null}`))
	want := []recorder.Action{
		{Kind: "refund", Fields: recorder.Fields{"amount": json.Number("47.00")}, Status: "applied", Source: "declared", IdempotencyKey: "k"},
		{Kind: "escalate", Fields: recorder.Fields{}, Status: "applied", Source: "declared"},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestABadLineKeepsTheActionsBeforeIt(t *testing.T) {
	for _, test := range []struct{ reason, line, want string }{
		{"plain text", "refund 47", "not a JSON object"},
		{"null is no action", "null", "not a JSON object"},
		{"a line that a crash cut off", `{"kind": "ref`, "not JSON"},
		{"a second action on the line must not vanish", `{"kind":"a"}{"kind":"b"}`, "newline"},
		{"no kind", `{"fields": {}}`, "no kind"},
		{"a kind that is no string", `{"kind": 1}`, "no kind"},
		{"arguments under another key must not vanish", `{"kind": "a", "args": {}}`, `unknown key "args"`},
		{"an agent cannot say that it was observed", `{"kind": "a", "source": "observed"}`, `unknown key "source"`},
		{"arguments as a model sends them", `{"kind": "a", "fields": "{}"}`, "not an object"},
		{"a number for a key", `{"kind": "a", "idempotency_key": 1}`, "not a string"},
		{"UTF-16", "{\x00}\x00", "UTF-8"},
		{"just too deep", nested(201), "200 deep"},
		{"far too deep", nested(100_000), "200 deep"},
		{"just too long", sized(10<<20 + 1), "10 MiB"},
		{"far too long", sized(11 << 20), "10 MiB"},
	} {
		actions, err := Read(strings.NewReader(good + "\n" + test.line + "\n" + good))
		if len(actions) != 1 || err == nil || !strings.Contains(err.Error(), "line 3: ") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %d actions and %v", test.reason, len(actions), err)
		}
	}
}

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	full := nested(200) + "\n" + sized(10<<20) + "\r\n" + strings.Repeat(good, 9_998)
	if actions, err := Read(strings.NewReader(full)); len(actions) != 10_000 || err != nil {
		t.Errorf("got %d actions and %v", len(actions), err)
	}
	actions, err := Read(strings.NewReader(strings.Repeat(good, 10_001)))
	if len(actions) != 10_000 || err == nil || !strings.Contains(err.Error(), "line 10001: there are more than 10,000") {
		t.Errorf("got %d actions and %v", len(actions), err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(good + `{"kind":"a","fields":{"b":[1e9,null,{"c":"\ud800"}]},"idempotency_key":"k"}`))
	f.Add([]byte(nested(201)))
	f.Fuzz(func(t *testing.T, data []byte) {
		actions, err := Read(bytes.NewReader(data))
		if err != nil && !strings.Contains(err.Error(), ".\n") {
			t.Errorf("the error has no remedy: %v", err)
		}
		if err == nil && len(actions) < bytes.Count(data, []byte("}\n")) {
			t.Error("a line was dropped without an error")
		}
		var again bytes.Buffer
		for _, a := range actions {
			line := map[string]any{"kind": a.Kind, "fields": a.Fields, "idempotency_key": a.IdempotencyKey}
			if err := json.NewEncoder(&again).Encode(line); err != nil {
				t.Fatal(err)
			}
		}
		if reread, err := Read(&again); err != nil || !cmp.Equal(actions, reread) {
			t.Errorf("%+v was read back as %+v, %v", actions, reread, err)
		}
	})
}
