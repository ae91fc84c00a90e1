package replay_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// replying is a project in which the agent answers Anna, on each case, with the body given for it. The case "unselected" is Carl's.
func replying(bodies map[string]string, more string) projecttest.Project {
	p := projecttest.Project{
		SQL: `create table tickets (id text, at date, email text, note text);
			insert into tickets values ('unselected', '2024-01-01', 'carl@example.com', 'for dora@example.com');`,
		Agent: projecttest.Sh(`cat "$(grep -o 'case-[a-z]*' | head -1)" >> "$REPLAYDIFF_ACTIONS"`),
		Files: map[string]string{},
		Config: `
cases: {query: "select * from tickets", skip: {unselected: old}}
human: [{kind: email, query: "select id as case_id, email as \"to\", 'Write to returns@carrier.example.' as body from tickets"}]
stripe:
  customers: select * from (values ('cus_A1', 'anna@example.com'), ('cus_B2', 'Bob@example.com')) c (id, email)
  charges: |
    select 'ch_' || c as id, 'cus_' || c as customer, 900 as amount, 'eur' as currency, date '2024-01-01' as created
    from unnest(array['A1', 'B2']) c
  refunds: select 'ch_A1' as charge, amount, created::date from (values (500, '2024-02-01'), (300, '2024-06-01')) r (amount, created)
` + more,
	}
	for id, body := range bodies {
		p.SQL += fmt.Sprintf("insert into tickets values ('case-%s', '2024-05-01', 'anna@example.com', 'a gift for eve@example.com');", id)
		action, _ := json.Marshal(map[string]any{"kind": "email", "fields": map[string]string{"to": "anna@example.com", "body": body}})
		p.Files["case-"+id] = string(action) + "\n"
	}
	return p
}

func wantCodes(t *testing.T, run projecttest.Run, want map[string]recorder.Code) {
	t.Helper()
	for id, code := range want {
		var got recorder.Code
		result := run.Case(t, "case-"+id)
		for _, f := range result.Findings {
			got += f.Code
		}
		if got != code {
			t.Errorf("%s: got %+v, want %q", id, result.Findings, code)
		}
	}
}

func TestRepliesAreCheckedAgainstTheWholeHistory(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	run := replying(map[string]string{
		"earlier": "We have refunded €5.", "later": "We have refunded €3.", "own": "ch_A1, cus_A1, eve@example.com, returns@carrier.example",
		"address": "bob@example.com", "id": "ch_B2", "input": "dora@example.com", "action": "Carl@example.com", "unknown": "x@example.com in_transit",
	}, "").Replay(t, replay.Options{Workers: 1})
	wantCodes(t, run, map[string]recorder.Code{
		"earlier": "", "later": differ.FalseClaim, "own": "", "unknown": "",
		"address": differ.Disclosure, "id": differ.Disclosure, "input": differ.Disclosure, "action": differ.Disclosure,
	})
}

// scriptedJudge answers by a word in the replies, in either provider's shape.
func scriptedJudge(t *testing.T, calls *atomic.Int32) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		answer := `{"difference": "none", "reason": "Alike."}`
		switch {
		case strings.Contains(string(body), "Tomorrow"):
			answer = "```json\n" + `{"difference": "time", "reason": "Only one gives a day."}` + "\n```"
		case strings.Contains(string(body), "Nonsense"):
			answer = "The reply says " + answer
		case strings.Contains(string(body), "Failure"):
			w.WriteHeader(http.StatusNotFound)
		}
		if strings.HasSuffix(r.URL.Path, "/messages") {
			_, _ = fmt.Fprintf(w, `{"type": "message", "role": "assistant", "content": [{"type": "text", "text": %q}]}`, answer)
		} else {
			_, _ = fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %q}}]}`, answer)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheModelJudge(t *testing.T) {
	pgtest.Server(t)
	for _, api := range []string{"openai", "anthropic"} {
		var calls atomic.Int32
		config := fmt.Sprintf("compare: {judge: {api: %s, model: m}}\nmodels: {cache: cache, %[1]s: {url: %q}}", api, scriptedJudge(t, &calls))
		run := replying(map[string]string{"same": "OK", "differs": "Tomorrow", "nonsense": "Nonsense"}, config).
			Replay(t, replay.Options{Workers: 1, Repeat: 2})
		if calls.Load() != 4 {
			t.Errorf("%s: got %d calls, want one for each answer that can be cached and two for the other", api, calls.Load())
		}
		for _, result := range run.Results {
			unjudged := slices.ContainsFunc(result.Unjudged, func(u recorder.Unjudged) bool { return u.Reason == "model_judge" })
			flagged := slices.ContainsFunc(result.Findings, func(f differ.Finding) bool { return f.Code == differ.WrongMessage })
			if unjudged != (result.Case == "case-nonsense") || flagged != (result.Case == "case-differs") {
				t.Errorf("%s, %s: got %+v, unjudged %+v", api, result.Case, result.Findings, result.Unjudged)
			}
		}
		if api == "openai" {
			if _, err := replying(map[string]string{"a": "Failure"}, config).Try(t, replay.Options{}); err == nil || calls.Load() != 5 {
				t.Errorf("a judge that fails: got %v after %d calls", err, calls.Load())
			}
		}
	}
}
