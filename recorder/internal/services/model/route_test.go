package model

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func record(t *testing.T, s *section, act func(a *servicetest.Agent)) recorder.Recording {
	t.Helper()
	return servicetest.Record(t, servicetest.Example{Service: s, Act: act})
}

func geminiAnswering(t *testing.T, file string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Goog-Api-Key") != realKey || r.URL.Query().Has("key") || !strings.HasPrefix(r.URL.Path, "/v1beta/models/flash:") {
			t.Errorf("the provider got %s", r.URL)
		}
		headers := map[string]string{"X-Request-Id": "r1", "X-Ratelimit-Key": realKey, "X-Ratelimit-Limit-Tokens": "9", "Openai-Organization": "acme"}
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		if r.URL.Query().Has("alt") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		reply, _ := os.ReadFile("testdata/" + file)
		_, _ = w.Write(reply)
	}
}

func TestGeminiIsCountedShownAndReplayedWithoutItsKey(t *testing.T) {
	const request = `{"systemInstruction": {"parts": [{"text": "Be kind."}]}, "contents": [{"parts": [{"text": "Help"}]},
		{"role": "model", "parts": [{"functionCall": {"name": "look_up"}}]},
		{"role": "user", "parts": [{"functionResponse": {"name": "look_up", "response": {"output": "found"}}}]}],
		"tools": [{"functionDeclarations": [{"name": "refund", "parameters": {"type": "OBJECT"}}]}]}`
	const want = `{"prompt":"system: Be kind.\n\nuser: Help","reply":"One moment.",` +
		`"tool_calls":[{"arguments":"{\"amount\":47}","id":"refund","name":"refund"}],` +
		`"tool_results":[{"content":"found","id":"look_up","is_error":false,"name":"look_up"}],"tools":[{"name":"refund","parameters":{"type":"object"}}]}`
	for method, file := range map[string]string{"generateContent?": "gemini.json", "streamGenerateContent?alt=sse&": "gemini.sse"} {
		options := behind(t, geminiAnswering(t, file))
		for _, mode := range []string{"record", "replay"} {
			s := &section{Mode: mode, Cache: options.Cache, Accounts: map[string]*accountKeys{"gemini": {URL: options.OpenAI.URL + "/v1beta", Key: realKey}}}
			got := record(t, s, func(a *servicetest.Agent) {
				call := "POST " + gemini.host + "/v1beta/models/flash:" + method + "key=" + a.Env["GEMINI_API_KEY"]
				header := a.Call(call, request).Header()
				if header.Del("Content-Type"); fmt.Sprint(header) != "map[X-Ratelimit-Limit-Tokens:[9] X-Request-Id:[r1]]" {
					t.Errorf("%s, %s: the headers are %v", method, mode, header)
				}
				if mode == "replay" && a.Call(strings.Replace(call, "flash", "pro", 1), request).Code == http.StatusOK {
					t.Error("another model was answered from the cache")
				}
			})
			if e := got.Events[0]; string(canonical(e.Detail)) != want || e.Summary != "flash calls refund" || !strings.HasPrefix(e.Outcome, "111 ") {
				t.Errorf("%s, %s: got %+v", method, mode, e)
			}
		}
		files, _ := filepath.Glob(options.Cache + "/*/*/*.json")
		if kept, err := os.ReadFile(cmp.Or(files...)); err != nil || strings.Contains(string(kept), realKey) {
			t.Errorf("the cache holds %s (%v)", kept, err)
		}
	}
}

func TestWhereACallGoes(t *testing.T) {
	key := Account{Key: "k"}
	g, err := open([]route{
		{"router", openAI, []string{"router.invalid"}, key},
		{"own", anthropic, []string{"router.invalid", "llm.invalid"}, Account{URL: "http://proxy.invalid/claude"}},
		{"gemini", gemini, []string{"llm.invalid"}, key},
	}, "", Live)
	check(t, err)
	for called, want := range map[string]string{
		"router.invalid/api/v1/chat/completions":     "https://router.invalid/api/v1/chat/completions",
		"api.openai.com/v1/responses":                "https://router.invalid/v1/responses", // the router's key stays with the router
		"router.invalid/v1/messages":                 "http://proxy.invalid/claude/v1/messages",
		"llm.invalid/google/v1/models/m:countTokens": "https://" + gemini.host + "/v1/models/m:countTokens",
		"llm.invalid/v1/chat/completions":            "",
		"api.openai.com/v1/threads/1/responses":      "",
	} {
		got := ""
		if target := g.find(httptest.NewRequest(http.MethodPost, "https://"+called, nil)); target.endpoint != nil {
			got = target.url()
		}
		if got != want {
			t.Errorf("%s goes to %q, want %q", called, got, want)
		}
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	for place, accounts := range map[string]map[string]*accountKeys{
		"models.opnai:":       {"opnai": {}},
		"models.aws.api:":     {"aws": {API: "bedrock"}},
		"models.openai.api:":  {"openai": {API: "gemini"}},
		"models.a.hosts[0]:":  {"a": {API: "openai", Hosts: []string{"https://llm.invalid/v1"}}},
		"models.b2.hosts[0]:": {"b1": {API: "openai", Hosts: []string{"llm.invalid"}}, "b2": {API: "openai", Hosts: []string{"LLM.invalid"}}},
	} {
		var c conf.Checker
		(&section{Mode: "live", Accounts: accounts}).Validate(&c)
		if got := fmt.Sprint(c.Err()); !strings.HasPrefix(got, place) {
			t.Errorf("got %s, want a mistake at %s", got, place)
		}
	}
}

func TestAConversationIsSentWholeAndAForeignOneIsBlocked(t *testing.T) {
	var inputs []string
	provider := behind(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		inputs = append(inputs, gjson.GetBytes(body, "conversation").Raw+gjson.GetBytes(body, "input.#.role").Raw)
		_, _ = io.WriteString(w, `{"output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi"}]}]}`)
	})
	s := &section{Mode: "record", Cache: provider.Cache, Accounts: map[string]*accountKeys{"openai": {URL: provider.OpenAI.URL}}}
	for _, second := range []string{"Two", "Another"} {
		got := record(t, s, func(a *servicetest.Agent) {
			const api = "api.openai.com/v1/"
			id := gjson.Get(a.Call("POST "+api+"conversations", `{"items": [{"role": "system", "content": "Be kind."}]}`).Body.String(), "id").Str
			a.Call("POST "+api+"responses", `{"conversation": "`+id+`", "input": "One"}`)
			a.Call("POST "+api+"responses", `{"conversation": {"id": "`+id+`"}, "input": "`+second+`"}`)
			list := a.Call("GET "+api+"conversations/"+id+"/items?limit=2", "").Body.String()
			if got := gjson.Get(list, "[has_more,data.#.content.0.text]").Raw; got != `[true,["Hi","`+second+`"]]` {
				t.Errorf("the items are %s", list)
			}
			a.Call("POST "+api+"responses", `{"conversation": "conv_of_production", "input": "One"}`)
		})
		wantProblem(t, got, recorder.Blocked, "did not start")
	}
	// The second run has its first turn from the cache, and the provider still sees that turn.
	const whole = `["system","user","assistant","user"]`
	if got := strings.Join(inputs, " "); got != `["system","user"] `+whole+" "+whole {
		t.Errorf("the provider got %s", got)
	}
}
