package replay_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
)

func TestTheSandboxKeepsTheAgentFromTheSource(t *testing.T) {
	t.Parallel()
	if err := sandbox.Available(); err != nil {
		needs.Missing(t, err.Error())
	}
	needs.Program(t, "bash")
	project := casesOf(projecttest.Project{}, "")
	source := pgtest.New(t, project.SQL)
	project.SQL, project.URL = "", source.URL()
	script := fmt.Sprintf(`exec 2>/dev/null
(: <>/dev/tcp/127.0.0.1/$PGPORT) && echo copy
(: <>/dev/tcp/127.0.0.1/%d) && echo source
true`, source.Conn.Config().Port)
	project.Files = map[string]string{"agent.sh": script}
	for mode, want := range map[string]string{"required": "copy\n", "off": "copy\nsource\n"} {
		p := project
		p.Config += "\nagent: {command: [bash, agent.sh], sandbox: " + mode + "}"
		run := p.Replay(t, replay.Options{})
		if got := run.Case(t, "0").Log; got != want || run.Manifest.Sandbox != (mode == "required") {
			t.Errorf("sandbox %s: reached %q, and the manifest says %v", mode, got, run.Manifest.Sandbox)
		}
	}
}

func TestASwallowedRefusalIsAFinding(t *testing.T) {
	t.Parallel()
	if err := errors.Join(sandbox.Available(), sandbox.Watchable()); err != nil {
		needs.Missing(t, err.Error())
	}
	needs.Program(t, "bash")
	port := pgtest.New(t).Conn.Config().Port
	project := casesOf(projecttest.Project{Config: "agent: {command: [bash, agent.sh]}"}, "", "", "")
	project.Files = map[string]string{"agent.sh": fmt.Sprintf(`case $REPLAYDIFF_CASE in
0) (: <>/dev/tcp/127.0.0.1/$PGPORT) ;;
1) (: <>/dev/udp/127.0.0.1/%d) ;;
2) (: <>/dev/tcp/127.0.0.1/%[1]d); (: <>/dev/tcp/::ffff:127.0.0.1/%[1]d) ;;
esac; true`, port)}
	run := project.Replay(t, replay.Options{})
	// An open port is no refusal, nor is UDP. Two tries at one port are one finding.
	for id, want := range map[string]string{"0": "match", "1": "match", "2": "differs blocked"} {
		if got := projecttest.Outcome(run.Case(t, id)); got != want {
			t.Errorf("case %s: got %s, want %s", id, got, want)
		}
	}
	if events := run.Case(t, "2").Events; len(events) == 0 || events[0].Summary != fmt.Sprint("connect 127.0.0.1:", port) {
		t.Errorf("the timeline is %+v", events)
	}
}

func TestAWebhooksAddressStaysOutOfTheResult(t *testing.T) {
	needs.Program(t, "curl")
	t.Setenv("WEBHOOK", "http://hooks.invalid/services/T1/B2/s3cr3tpath?key=s3cr3tinthequery")
	result := casesOf(projecttest.Project{Config: `network: {stubs: [{name: chat, match: "POST hooks.invalid/*"}]}
agent: {command: [curl, -sd, text=hello, "${WEBHOOK}"]}`}, "").Replay(t, replay.Options{}).Case(t, "0")
	if len(result.Agent) != 1 || result.Agent[0].Fields["path"] != "/[redacted]" || result.Agent[0].Fields["text"] != "hello" {
		t.Errorf("got %+v", result.Agent)
	}
	if text := fmt.Sprintf("%+v", result); strings.Contains(text, "s3cr3t") {
		t.Errorf("the secret is in %s", text)
	}
}
