package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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

func TestAChildThatLeftTheGroupHoldsNothingUp(t *testing.T) {
	needs.Program(t, "setsid")
	cfg := script(t, `setsid sh -c 'echo $$; touch left; exec sleep 600' & until [ -e left ]; do sleep 0.01; done`)
	pid, err := strconv.Atoi(strings.TrimSpace(mustRun(t, mustNew(t, cfg), ticket, nil).Log))
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Errorf("Run waited for the child: %v", err)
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
