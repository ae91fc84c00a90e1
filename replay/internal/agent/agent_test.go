package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

var ticket = recorder.Case{
	ID:        "4711",
	At:        time.Date(2026, 11, 3, 10, 12, 0, 0, time.FixedZone("CET", 3600)),
	HandledBy: "Sanne",
	Input:     recorder.Fields{"order_id": json.Number("9007199254740993"), "body": "<b>"},
	Human:     []recorder.Action{{Kind: "refund"}},
}

const ticketJSON = `{"id":"4711","at":"2026-11-03T09:12:00Z","input":{"body":"<b>","order_id":9007199254740993}}` + "\n"

func project(t testing.TB, command ...string) *config.Config {
	return &config.Config{Dir: t.TempDir(), Agent: config.Agent{Command: command, Timeout: time.Minute}}
}

func script(t testing.TB, text string) *config.Config { return project(t, "sh", "-c", text) }

func mustNew(t testing.TB, cfg *config.Config, provided ...string) *Agent {
	t.Helper()
	a, err := New(cfg, provided)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// run delivers one case, on a runner of its own.
func run(ctx context.Context, a *Agent, c recorder.Case, env map[string]string) (Exit, error) {
	runner := a.NewRunner()
	session, err := runner.Begin(Wires{Env: env})
	if err != nil {
		return Exit{}, err
	}
	exit, err := session.Deliver(ctx, c, c.At)
	session.Close()
	return exit, errors.Join(err, runner.Close())
}

func begin(t *testing.T, cfg *config.Config, env map[string]string) *Session {
	t.Helper()
	runner := mustNew(t, cfg).NewRunner()
	session, err := runner.Begin(Wires{Env: env})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		if err := runner.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}

func mustRun(t testing.TB, a *Agent, c recorder.Case, env map[string]string) Exit {
	t.Helper()
	exit, err := run(t.Context(), a, c, env)
	if err != nil {
		t.Fatal(err)
	}
	return exit
}

func writeFile(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

func TestStdinIsTheCaseWithoutItsAnswer(t *testing.T) {
	exit := mustRun(t, mustNew(t, project(t, "cat")), ticket, nil)
	if exit.Log != ticketJSON || exit.Problem != nil || exit.Millis <= 0 {
		t.Errorf("got %+v", exit)
	}
}

func TestTheEnvironmentIsOnlyWhatWasPromised(t *testing.T) {
	tmp := t.TempDir()
	for name, value := range map[string]string{
		"LANG": "C", "TZ": "UTC", "TMPDIR": tmp, "AWS_SECRET": "x", "DATABASE_URL": "production", "LEVEL": "3",
	} {
		t.Setenv(name, value)
	}
	self, _ := os.Executable()
	cfg := project(t, "env")
	cfg.Agent.Env = map[string]string{"DATABASE_URL": "${DATABASE_URL}?a", "NOTE": "${LEVEL} ${REPLAYDIFF_CASE} ${REPLAYDIFF_BIN}"}
	a := mustNew(t, cfg, "DATABASE_URL")

	got := map[string]string{}
	for line := range strings.Lines(mustRun(t, a, ticket, map[string]string{"DATABASE_URL": "copy", "PGPORT": "1"}).Log) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		got[name] = value
	}
	for _, name := range []string{"HOME", "REPLAYDIFF_STATE_DIR"} {
		if !strings.HasPrefix(got[name], tmp) {
			t.Errorf("%s=%s is not a fresh folder", name, got[name])
		}
		delete(got, name)
	}
	want := map[string]string{
		"PATH": os.Getenv("PATH"), "LANG": "C", "TZ": "UTC", "TMPDIR": tmp, "PGPORT": "1", "DATABASE_URL": "copy?a",
		"REPLAYDIFF_CASE": "4711", "REPLAYDIFF_NOW": "2026-11-03T09:12:00Z", "NOTE": "3 4711 " + self,
	}
	want[markVariable] = got[markVariable] // it is random
	want["NPM_CONFIG_UPDATE_NOTIFIER"], want[keptVariable] = "false", got[keptVariable]
	if standIns, rest, _ := strings.Cut(got["PATH"], ":"); strings.Contains(standIns, "replaydiff-path-") {
		got["PATH"] = rest
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := run(t.Context(), a, ticket, nil); err == nil {
		t.Error("the caller's DATABASE_URL stood in for the one that a wire failed to set")
	}
}

func TestConcurrentRunsGetFoldersOfTheirOwnAndLeaveNone(t *testing.T) {
	a := mustNew(t, script(t, `ls -A "$HOME"; ls -A "$REPLAYDIFF_STATE_DIR"; touch "$REPLAYDIFF_STATE_DIR/a"
		mkdir -p "$HOME/a/b"; chmod 500 "$HOME/a"; printf %s "$REPLAYDIFF_CASE"`))
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	var runs sync.WaitGroup
	for i := range 16 {
		runs.Go(func() {
			id := fmt.Sprint(i)
			if exit, err := run(t.Context(), a, recorder.Case{ID: id}, nil); err != nil || exit.Log != id {
				t.Errorf("case %s: %+v, %v", id, exit, err)
			}
		})
	}
	runs.Wait()
	if left, _ := os.ReadDir(tmp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestProblems(t *testing.T) {
	for _, test := range []struct{ reason, script, subject, message string }{
		{"the last line is the likely cause", "echo one; echo two >&2; echo; exit 3", "exit status 3", "Its last output: two"},
		{"Node's version is no cause", "echo boom; echo Node.js v22.1.0; exit 1", "exit status 1", "boom"},
		{"nor is its stack", `printf 'Error: 400\n    at f (a.js:1) {\n  code: 400\n}\n\nNode.js v22.1.0\n'; exit 1`,
			"exit status 1", "output: Error: 400"},
		{"a signal has one name everywhere", "kill -KILL $$", "signal SIGKILL", "printed nothing"},
		{"the message is redacted too", "echo $PGPASSWORD; exit 1", "exit status 1", "output: [redacted]"},
	} {
		p := mustRun(t, mustNew(t, script(t, test.script)), ticket, map[string]string{"PGPASSWORD": "hunter2"}).Problem
		if p == nil || p.Code != recorder.AgentError || p.Subject != test.subject || !strings.Contains(p.Message, test.message) {
			t.Errorf("%s: got %+v", test.reason, p)
		}
	}
}

func TestAScriptThatCannotStartIsTheAgentsError(t *testing.T) {
	for _, text := range []string{"#!/bin/sh\r\necho\r\n", "echo\n"} {
		cfg := project(t, "./agent")
		writeFile(t, filepath.Join(cfg.Dir, "agent"), text, 0o700)
		if p := mustRun(t, mustNew(t, cfg), ticket, nil).Problem; p == nil || !strings.Contains(p.Message, "#! line") {
			t.Errorf("%q: got %+v", text, p)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	a := mustNew(b, project(b, "true"))
	for b.Loop() {
		mustRun(b, a, ticket, nil)
	}
}
