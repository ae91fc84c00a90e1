package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
)

// leaveChild starts a child that holds standard output, and the pipe that watchChild reads.
const leaveChild = "exec 3>alive; sleep 600 & "

// watchChild returns channels that close when leaveChild has begun, and when all its processes are gone.
func watchChild(t *testing.T, dir string) (begun, gone chan struct{}) {
	t.Helper()
	path := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	begun, gone = make(chan struct{}), make(chan struct{})
	go func() {
		if pipe, err := os.Open(path); err == nil {
			defer pipe.Close()
			_, _ = pipe.Read(make([]byte, 1))
			close(begun)
			_, _ = io.Copy(io.Discard, pipe)
			close(gone)
		}
	}()
	return begun, gone
}

func await(t *testing.T, event <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(30 * time.Second):
		t.Fatalf("still waiting for %s", what)
	}
}

func TestAChildThatHoldsTheOutputEndsWithTheAgent(t *testing.T) {
	cfg := script(t, leaveChild+"cat >/dev/null; echo first; head -c 50000000 /dev/zero; echo last")
	_, gone := watchChild(t, cfg.Dir)
	exit := mustRun(t, mustNew(t, cfg), ticket, nil)
	await(t, gone, "the child's end")
	if exit.Problem != nil || len(exit.Log) > 256<<10 || !strings.HasPrefix(exit.Log, "first\n") ||
		!strings.HasSuffix(exit.Log, "last\n") || !strings.Contains(exit.Log, "printed 50000011 bytes") {
		t.Errorf("got problem %+v and a log of %d bytes", exit.Problem, len(exit.Log))
	}
}

func TestInputThatNobodyReadsHoldsNothingUp(t *testing.T) {
	large := recorder.Case{Input: recorder.Fields{"body": strings.Repeat("x", 1<<20)}}
	if exit := mustRun(t, mustNew(t, script(t, "exec 4<&0; sleep 600 <&4 &")), large, nil); exit.Problem != nil {
		t.Errorf("got %+v", exit.Problem)
	}
}

func TestChildrenMayOutliveTheAgentBriefly(t *testing.T) {
	needs.Time(t)
	needs.Program(t, "setsid")
	for name, test := range map[string]struct {
		script       string
		done, killed bool
	}{
		"none":               {"touch done", true, false},
		"brief":              {"(sleep 0.3; touch done) >/dev/null 2>&1 &", true, false},
		"brief, detached":    {"setsid sh -c 'sleep 0.3; touch done' >/dev/null 2>&1 &", true, false},
		"brief, after error": {"(sleep 0.3; touch done) & exit 1", true, false},
		"lasting":            {"exec 3>alive; (sleep 600; touch done) &", false, true},
		"lasting, detached":  {"exec 3>alive; setsid sleep 600 >/dev/null 2>&1 &", false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := script(t, test.script)
			if test.killed {
				_, gone := watchChild(t, cfg.Dir)
				defer await(t, gone, "the child's end")
			}
			exit := mustRun(t, mustNew(t, cfg), ticket, nil)
			if _, err := os.Stat(filepath.Join(cfg.Dir, "done")); (err == nil) != test.done || exit.KilledChild != test.killed {
				t.Errorf("got %+v, and %v for the child's work", exit, err)
			}
		})
	}
}

func TestTimeoutEndsTheGroup(t *testing.T) {
	cfg := script(t, "trap '' TERM INT; "+leaveChild+"wait")
	cfg.Agent.Timeout = time.Second
	_, gone := watchChild(t, cfg.Dir)
	if p := mustRun(t, mustNew(t, cfg), ticket, nil).Problem; p == nil || p.Code != recorder.Timeout {
		t.Errorf("got %+v", p)
	}
	await(t, gone, "the child's end")
}

func TestCancellingIsNoFaultOfTheAgents(t *testing.T) {
	cfg := script(t, leaveChild+"echo >&3; wait")
	begun, gone := watchChild(t, cfg.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-begun
		cancel()
	}()
	if exit, err := run(ctx, mustNew(t, cfg), ticket, nil); !errors.Is(err, context.Canceled) || exit.Problem != nil {
		t.Errorf("got %+v, %v", exit, err)
	}
	await(t, gone, "the child's end")
}

func TestTheGroupEndsWhenWeAreKilled(t *testing.T) {
	if dir := os.Getenv("AGENT_TEST_DIR"); dir != "" { // this is the process that gets killed
		cfg := script(t, "cat; "+leaveChild+"echo >&3; wait")
		cfg.Dir = dir
		mustRun(t, mustNew(t, cfg), ticket, nil)
		return
	}
	dir := t.TempDir()
	begun, gone := watchChild(t, dir)
	us := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	us.Env = append(os.Environ(), "AGENT_TEST_DIR="+dir, "TMPDIR="+dir)
	if err := us.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, begun, "the child's start")
	_ = us.Process.Kill()
	_ = us.Wait()
	await(t, gone, "the child's end")

	for range 3000 {
		if left, _ := filepath.Glob(filepath.Join(dir, "replaydiff-case-*")); len(left) == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the case's folder is left behind")
}
