package model

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
)

// prompts say the same in each API.
var prompts = map[string]string{
	chatPath: `"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": [{"type": "text", "text": "Help"}]},
		{"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "look_up"}}]},
		{"role": "tool", "tool_call_id": "c1", "content": "found"}]`,
	"/openai/v1/responses": `"instructions": "Be kind.", "input": [{"role": "user", "content": "Help"},
		{"type": "function_call", "call_id": "c1", "name": "look_up"}, {"type": "function_call_output", "call_id": "c1", "output": "found"}]`,
	"/anthropic/v1/messages": `"system": "Be kind.", "messages": [{"role": "user", "content": "Help"},
		{"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "look_up", "input": {}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "found"}]}]}]`,
}

// canned answers from testdata. Like OpenAI, it leaves a chat stream's usage out unless asked.
func canned(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	name := "testdata/" + strings.Replace(path.Base(r.URL.Path), "completions", "chat", 1) + ".json"
	if gjson.GetBytes(body, "stream").Bool() {
		name = strings.Replace(name, ".json", ".sse", 1)
		w.Header().Set("Content-Type", "text/event-stream")
	}
	reply, _ := os.ReadFile(name)
	if name == "testdata/chat.sse" && !gjson.GetBytes(body, "stream_options.include_usage").Bool() {
		reply = []byte(strings.ReplaceAll(string(reply), `"usage"`, `"other"`))
	}
	if key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.Header.Get("X-Api-Key"); key != realKey {
		w.WriteHeader(http.StatusUnauthorized)
	}
	_, _ = w.Write(reply)
}

func TestEachFormIsCountedShownAndReplayed(t *testing.T) {
	again := recorder.Fields{
		"reply":      "One moment.",
		"tool_calls": []any{map[string]any{"name": "refund", "id": "c2", "arguments": `{"amount":47}`}},
	}
	first := recorder.Fields{
		"reply": again["reply"], "tool_calls": again["tool_calls"],
		"tools":        []any{map[string]any{"name": "refund"}},
		"prompt":       "system: Be kind.\n\nuser: Help",
		"tool_results": []any{map[string]any{"name": "look_up", "id": "c1", "is_error": false, "content": "found"}},
	}
	for path, conversation := range prompts {
		for _, stream := range []bool{false, true} {
			options := behind(t, canned)
			for _, options.Mode = range []Mode{Record, Replay} {
				r, body := begin(t, options, Trial{}), fmt.Sprintf(`{"stream": %t, "tools": [{"name": "refund"}], %s}`, stream, conversation)
				r.post(path, body)
				reply := r.post(path, body).Body.String()
				got := r.end()
				diff := cmp.Diff([]recorder.Fields{first, again}, []recorder.Fields{got.Events[0].Detail, got.Events[1].Detail})
				if diff != "" || got.Usage.Tokens != 2*111 || len(got.Problems) > 0 || strings.Contains(reply, `"choices":[]`) {
					t.Errorf("%s, stream %t, %s: %d tokens, %v\n%s\n%s", path, stream, options.Mode, got.Usage.Tokens, got.Problems, reply, diff)
				}
			}
		}
	}
}

func TestAnUnconfiguredProviderIsBlocked(t *testing.T) {
	r := begin(t, Options{}, Trial{})
	reply := r.post("/anthropic/v1/messages", `{}`)
	if kind := gjson.Get(reply.Body.String(), "error.type").String(); reply.Code != http.StatusForbidden || kind != "permission_error" {
		t.Errorf("got %d %s", reply.Code, reply.Body)
	}
	wantProblem(t, r.end(), recorder.Blocked, `models: {anthropic: {key: "${ANTHROPIC_API_KEY}"}}`)
}

func TestBadAccountsAreRefused(t *testing.T) {
	for want, account := range map[string]Account{"models.openai: there is no key": {}, "models.openai.url": {URL: "localhost:80", Key: "k"}} {
		if _, err := New(Options{OpenAI: &account}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", account, err, want)
		}
	}
}

func TestAFailedCallIsAnErrorThatHidesTheKey(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusInternalServerError} {
		r := begin(t, behind(t, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error": {"message": "no luck with `+realKey+`"}}`, status)
		}), Trial{})
		reply, got := r.say("Hello"), r.end()
		wantProblem(t, got, recorder.AgentError, fmt.Sprint("last model call failed (", status))
		if all := fmt.Sprint(reply.Body, got); reply.Code != status || strings.Contains(all, realKey) {
			t.Errorf("got %d and %s", reply.Code, all)
		}
	}
}

func TestACallEndsWithItsTrial(t *testing.T) {
	arrived, hungUp, served := make(chan bool), make(chan bool), make(chan bool)
	r := begin(t, behind(t, func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		close(arrived)
		<-request.Context().Done()
		close(hungUp)
	}), Trial{})
	go func() {
		r.say("Hello")
		close(served)
	}()
	<-arrived
	r.End()
	<-hungUp
	<-served
	wantProblem(t, r.end(), recorder.AgentError, "ended before any reply")
}

func TestLongPromptsAreCutAndUncountedOnesEstimated(t *testing.T) {
	r := begin(t, behind(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": ""}}]}`)
	}), Trial{Secrets: map[string]string{"PGPASSWORD": "hunter22"}})
	r.say("hunter22" + strings.Repeat("é x", 25_000))
	got := r.end()
	prompt, _ := got.Events[0].Detail["prompt"].(string)
	if len(prompt) > maxText+len("…") || !strings.HasPrefix(prompt, "user: <PGPASSWORD>é") || got.Usage.Tokens/1000 != 25 {
		t.Errorf("%d tokens, and %d bytes of prompt: %.50q", got.Usage.Tokens, len(prompt), prompt)
	}
}
