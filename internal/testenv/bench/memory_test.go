package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/reports"
)

const memoryConfig = `
cases: {query: "select 1 as id, now() as at"}
human: [{kind: none, optional: true, query: "select 1 as case_id where false"}]
role: {insert: [files], settings: {statement_timeout: 2min}}
network: {stubs: [{name: hook, match: "hook.invalid/*"}]}
models: {openai: {url: %q, key: none}}
agent: {command: [sh, -e, agent.sh], timeout: 5m}
`

// twenty runs a command that many times at once.
func twenty(command string) string {
	return "for i in $(seq 20); do " + command + " >/dev/null & done; wait"
}

// BenchmarkMemory gives the peak of a run in which the agent sends one 100 MB value, or twenty 9 MB requests at once.
func BenchmarkMemory(b *testing.B) {
	needs.Program(b, "curl")
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}]}`)
	}))
	defer provider.Close()
	words := strings.Repeat("sixteen letters ", 9e6/16)
	const direct = `curl -s --noproxy '*' `
	for _, load := range []struct {
		name, agent, body string
		actions           int
	}{
		{"row", `psql -c "insert into files values (repeat('a', 100000000))"`, "", 1},
		{"result", `psql -Atc "select repeat('a', 100000000)"`, "", 0},
		{"statements", twenty("psql -f body"), "insert into files values ('" + words + "')", 20},
		{"stripe", twenty(direct + `-u "$STRIPE_API_KEY:" --data-binary @body "$STRIPE_API_BASE/v1/customers"`), "name=" + words, 20},
		{"stub", twenty(`curl -sx "$HTTP_PROXY" --data-binary @body http://hook.invalid/`), `{"a": [` + strings.Repeat(`{"b":1},`, 9e6/8) + "1]}", 20},
		{
			"mail", twenty(direct + `--mail-from a@example.com --mail-rcpt b@example.com -T body "smtp://$SMTP_HOST:$SMTP_PORT"`),
			"Subject: big\r\n\r\n" + strings.Repeat(words[:62]+"\r\n", 9e6/64), 20,
		},
		{
			"model", twenty(direct + `--data-binary @body "$OPENAI_BASE_URL/chat/completions"`),
			`{"model": "m", "messages": [{"role": "user", "content": "` + words + `"}]}`, 0,
		},
		{"declared", `for i in $(seq 20); do cat body >>"$REPLAYDIFF_ACTIONS"; done`, `{"kind": "a", "fields": {"b": "` + words + "\"}}\n", 20},
	} {
		b.Run(load.name, func(b *testing.B) {
			config := projecttest.Project{
				SQL: "create table files (content text);", Config: fmt.Sprintf(memoryConfig, provider.URL),
				Files: map[string]string{"agent.sh": load.agent, "body": load.body},
			}.Write(b)
			dir := filepath.Join(b.TempDir(), "run")
			cmd := exec.CommandContext(b.Context(), os.Args[0])
			cmd.Env = append(os.Environ(), loadVariable+"="+config, "BENCH_OUT="+dir)
			var peak float64
			_, err := fmt.Sscan(string(run(b, cmd)), &peak)
			check(b, err)
			requireRecorded(b, dir, load.actions)
			report(b, map[string]float64{"peak-MB": peak})
		})
	}
}

// requireRecorded keeps a load that never arrived from passing for one that took no memory.
func requireRecorded(b *testing.B, dir string, actions int) {
	finished, err := reports.Open(dir)
	check(b, err)
	for result, err := range finished.Results() {
		check(b, err)
		if len(result.Agent) != actions || len(result.Events) < max(actions, 1) || len(result.Problems) > 0 {
			b.Fatalf("%d actions, %d events and %v\n%.500s", len(result.Agent), len(result.Events), result.Problems, result.Log)
		}
	}
}
