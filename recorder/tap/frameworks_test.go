package tap_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// The person refunded in every case but the one whose refund is lost, which would otherwise match.
const frameworksConfig = `
cases: {query: "select unnest('{%[1]s}'::text[]) as id, timestamptz '2024-05-01' as at"}
human: [{kind: refund, query: "select unnest(array_remove('{%[1]s}'::text[], 'mcp_lost')) as case_id, 'ch_1' as charge, 47 as amount"}]
stripe: {charges: "select 'ch_1' as id, 900 as amount, 'eur' as currency, timestamptz '2024-01-01' as created"}
models:
  anthropic: {url: %[2]q, key: k}
  google: {api: gemini, url: %[2]q, key: k}
  router: {api: openai, hosts: [router.invalid], url: %[2]q, key: k}
limits: {tokens: 222}`

// refundingModel asks for a refund of 47 in each API, and takes 111 tokens.
func refundingModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	name, form := filepath.Base(r.URL.Path), ".json"
	if strings.HasPrefix(name, "flash:") {
		name = "gemini"
	}
	if gjson.GetBytes(body, "stream").Bool() || r.URL.Query().Get("alt") == "sse" {
		form = ".sse"
		w.Header().Set("Content-Type", "text/event-stream")
	}
	reply, _ := os.ReadFile("../internal/services/model/testdata/" + name + form)
	if name == "moderations" {
		reply = []byte(`{"results": [{"flagged": false}]}`)
	}
	w.Header().Set("X-Request-Id", "req_1")
	_, _ = w.Write(reply)
}

func TestFrameworksRunUnchanged(t *testing.T) {
	needs.NodeModules(t, "@ai-sdk/anthropic", "@ai-sdk/google", "@aws-sdk/client-bedrock-runtime", "@google/genai", "@modelcontextprotocol/sdk",
		"ai6", "openai", "stripe", "zod")
	needs.Program(t, "python3")
	if !netns.Enter(t) {
		return
	}
	model := httptest.NewServer(http.HandlerFunc(refundingModel))
	defer model.Close()
	agent, err := filepath.Abs("testdata/frameworks.mjs")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"genai":         "differs over_limit, 222 tokens",
		"google":        "match, 222 tokens",
		"anthropic":     "match, 222 tokens",
		"gateway":       "match, 111 tokens",
		"mcp":           "match, 111 tokens",
		"mcp_by_python": "match, 111 tokens",
		"mcp_by_path":   "match, 111 tokens",
		"mcp_lost":      "differs blocked, 111 tokens",
		"unserved":      "differs blocked blocked blocked, 0 tokens",
	}
	named := map[string][]string{"mcp_lost": {"api.stripe.com"}, "unserved": {"Amazon Bedrock", "Vercel", "hosts: [other.invalid]"}}
	config := fmt.Sprintf(frameworksConfig, strings.Join(slices.Collect(maps.Keys(want)), ","), model.URL)
	run := projecttest.Project{SQL: schema, Config: config, Agent: []string{"node", agent}}.Replay(t, replay.Options{})
	if !run.Manifest.Sandbox {
		delete(want, "mcp_lost")
	}
	for id, outcome := range want {
		result := run.Case(t, id)
		if got := fmt.Sprintf("%s, %d tokens", projecttest.Outcome(result), result.Usage.Tokens); got != outcome {
			t.Errorf("%s: got %q, want %q\n%+v\n%s", id, got, outcome, result.Findings, result.Log)
		}
		for _, words := range named[id] {
			if !strings.Contains(fmt.Sprint(result.Findings), words) {
				t.Errorf("%s: no finding names %q: %+v", id, words, result.Findings)
			}
		}
	}
}
