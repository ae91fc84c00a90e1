package tap_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

const sdkConfig = `
cases: {query: "select unnest('{%s}'::text[]) as id, timestamptz '2024-05-01' as at"}
human: [{kind: note, query: "select '' as case_id where false", optional: true}]
models: {openai: {url: %[2]q, key: k}, anthropic: {url: %[2]q, key: k}}
limits: %[3]s`

// cannedModel takes 111 tokens for each reply.
func cannedModel(t *testing.T) (url string) {
	files := map[string]string{"/v1/chat/completions": "chat.sse", "/v1/responses": "responses.json", "/v1/messages": "messages.sse"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, known := files[r.URL.Path]
		if !known {
			_, _ = io.WriteString(w, `{"data": [{"embedding": [1]}], "usage": {"prompt_tokens": 111}}`)
			return
		}
		if strings.HasSuffix(name, ".sse") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		reply, _ := os.ReadFile("../internal/services/model/testdata/" + name)
		_, _ = w.Write(reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestRealSDKs(t *testing.T) {
	needs.NodeModules(t, "@anthropic-ai/sdk", "@sendgrid/mail", "mailgun.js", "openai", "postmark", "resend")
	if !netns.Enter(t) {
		return
	}
	agent, err := filepath.Abs("testdata/sdks.mjs")
	if err != nil {
		t.Fatal(err)
	}
	config := fmt.Sprintf(sdkConfig, "sendgrid,postmark,resend,mailgun,unsent,deep,models", cannedModel(t), "{tokens: 444}")
	run := projecttest.Project{SQL: schema, Config: config, Agent: []string{"node", agent}}.Replay(t, replay.Options{})
	for _, result := range run.Results {
		if result.Verdict != differ.Differs && result.Case != "deep" {
			t.Errorf("%s: %s\n%s", result.Case, projecttest.Outcome(result), result.Log)
		}
	}

	want := []string{
		"applied [ann@example.com bob@example.com] Plain: Héllo",
		"applied [ann@example.com] Batch: Hi you",
		"applied [bob@example.com] Batch: Hi you",
		"applied [bob@example.com] d-1: map[order:7]",
		"refused [nobody]",
	}
	for _, provider := range []string{"sendgrid", "postmark", "resend", "mailgun"} {
		if diff := cmp.Diff(want, mails(run.Case(t, provider))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", provider, diff)
		}
	}
	if got := projecttest.Outcome(run.Case(t, "unsent")); strings.Count(got, "blocked") != 2 {
		t.Errorf("a mail in test mode and another endpoint give %q, want both blocked", got)
	}
	if deep := run.Case(t, "deep"); projecttest.Outcome(deep) != "error agent_error refused" || !strings.Contains(deep.Findings[0].Message, "200 deep") {
		t.Errorf("a mail nested too deep gives %+v, want it refused and the limit named\n%s", deep.Findings, deep.Log)
	}
	// A retry of either refused call would be a seventh event.
	if models := run.Case(t, "models"); len(models.Events) != 6 || models.Usage.Tokens != 444 {
		t.Errorf("usage %+v, events %+v", models.Usage, models.Events)
	}
}

func mails(result differ.Result) (lines []string) {
	for _, action := range result.Agent {
		f := action.Fields
		line := fmt.Sprint(action.Status, " ", f["to"])
		if f["template"] != nil {
			line += fmt.Sprintf(" %s: %v", f["template"], f["variables"])
		} else if action.Status == recorder.Applied {
			line += fmt.Sprintf(" %s: %s", f["subject"], f["body"])
		}
		lines = append(lines, line)
	}
	return slices.Sorted(slices.Values(lines))
}
