package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// promptExit is for GORACE: a binary built with -race would otherwise wait a second before it exits.
const promptExit = "atexit_sleep_ms=0"

func TestMain(m *testing.M) {
	testscript.Main(pgtest.Quick{M: m}, map[string]func(){"replaydiff": main})
}

// TestScripts runs testdata/scripts, a script for each topic. Each has testdata/project in $WORK/project.
// Its .jsonl files hold the same actions as its source and its agent, for runs that need no server.
func TestScripts(t *testing.T) {
	needs.Time(t)
	t.Parallel()
	if _, err := pgserver.Find(t.Context(), "", 0); err != nil {
		needs.Missing(t, err.Error())
	}
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/scripts",
		Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exitsCmd, "replace": replaceCmd, "closedport": closedPortCmd,
		},
		RequireExplicitExec: true,
	})
}

func setUpScript(env *testscript.Env) error {
	// Under root the server runs as nobody, who cannot enter $WORK.
	temp, err := os.MkdirTemp("", "script-")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(temp) })
	env.Setenv("TMPDIR", temp)
	env.Setenv("GORACE", promptExit)
	return errors.Join(os.Chmod(temp, 0o755), os.CopyFS(env.WorkDir+"/project", os.DirFS("testdata/project")))
}

// exitsCmd is "exits STATUS PROGRAM ARG...". Unlike "! exec", it tells 1 from 2.
func exitsCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", status, args[0])
	}
}

// replaceCmd is "replace FILE OLD NEW". OLD must be there.
func replaceCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// closedPortCmd sets $CLOSED to a loopback address on which we listened a moment ago.
func closedPortCmd(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv("CLOSED", listener.Addr().String())
	ts.Check(listener.Close())
}
