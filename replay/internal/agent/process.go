package agent

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/agent/fakeclock"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
)

// drainTime bounds the wait for output from a child that was not found, and so lives on.
const drainTime = time.Second

// A launch is a process that is ready to start.
type launch struct {
	program string
	args    []string
	dir     string
	env     map[string]string
	// kept are the variables that a child gets back if it is started without them.
	kept    map[string]string
	scratch scratch
	// rules hold if sandboxed is set.
	rules     sandbox.Rules
	sandboxed bool
	// linger is how long its children may outlive it.
	linger time.Duration
	// groups has the process group while it runs. Started, if set, is told of it.
	groups  *sync.Map
	started func(group int)
}

// command is the one place where a launch becomes a process, the agent's or a shell's.
func (l launch) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.program, l.args...)
	cmd.Dir, cmd.Env = l.dir, environ(l.env)
	return cmd
}

// A startError means that the system would not run the program.
type startError struct{ error }

func (e startError) Unwrap() error { return e.error }

// run feeds input to the process and copies its output until it exits or ctx ends,
// then ends its children, and says whether it had to kill any. It returns ctx's error if that is what ended the process.
func (l launch) run(ctx context.Context, input []byte, output io.Writer) (killed bool, err error) {
	mark := rand.Text()
	l.kept = merge(l.kept, map[string]string{markVariable: mark})
	if l.env, err = l.withKeeping(); err != nil {
		return false, err
	}
	guard, err := startWatchdog(l.scratch, markVariable+"="+mark)
	if err != nil {
		return false, err
	}
	defer guard.dismiss()
	// The parent-death signal comes when the thread that started the child ends, so that thread must stay.
	err = l.onThread(func() (err error) {
		killed, err = l.supervise(ctx, input, output, guard)
		return err
	})
	return killed, err
}

func (l launch) supervise(ctx context.Context, input []byte, output io.Writer, guard *watchdog) (killed bool, err error) {
	// With a pipe of our own, Wait does not wait for children that hold it open.
	reader, writer, err := os.Pipe()
	if err != nil {
		return false, err
	}
	defer reader.Close()
	defer writer.Close()
	widen(writer)

	cmd := l.command(ctx)
	cmd.SysProcAttr, cmd.Env = ownGroup(), append(cmd.Env, guard.mark)
	cmd.Stdout, cmd.Stderr = writer, writer
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	if err := cmd.Start(); err != nil {
		return false, startError{err}
	}
	guard.watch(cmd.Process.Pid)
	l.groups.Store(cmd.Process.Pid, true)
	defer l.groups.Delete(cmd.Process.Pid)
	if l.started != nil {
		l.started(cmd.Process.Pid)
	}
	writer.Close()

	go func() {
		_, _ = stdin.Write(input) // an agent need not read it
		stdin.Close()
	}()
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(output, reader) // fails only at the deadline below
		close(drained)
	}()

	err = cmd.Wait()
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	killed = family{cmd.Process.Pid, guard.mark}.end(ctx, l.linger)
	_ = reader.SetReadDeadline(time.Now().Add(drainTime))
	<-drained
	l.tidy(cmd)
	return killed, err
}

func (l launch) tidy(ended *exec.Cmd) {
	if l.env["FAKETIME_DONT_FAKE_MONOTONIC"] != "" {
		fakeclock.Forget(ended.Process.Pid)
	}
}

// watchdogScript reads the agent's process group, then waits for its standard input to
// close, which happens when replaydiff is killed. $1 is the case's scratch folder, and $2 the variable
// by which a child is known that left the group.
const watchdogScript = `
read -r group && { read -r _; kill -s KILL -- "-$group"; }
for file in $(grep -lsxzF -- "$2" /proc/[0-9]*/environ); do file=${file#/proc/}; kill -s KILL "${file%/environ}"; done
chmod -R u+rwx "$1"; rm -rf "$1"
`

// A watchdog cleans up if we are killed. A parent-death signal would reach
// only the agent's first process, and macOS has none.
type watchdog struct {
	cmd      *exec.Cmd
	lifeline io.Writer
	mark     string
}

func startWatchdog(folder scratch, mark string) (*watchdog, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "replaydiff-watchdog", string(folder), mark)
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of the reach of Ctrl-C
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the agent's watchdog: %w", err)
	}
	return &watchdog{cmd, lifeline, mark}, nil
}

func (w *watchdog) watch(group int) { fmt.Fprintln(w.lifeline, group) }

func (w *watchdog) dismiss() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait() // reports the kill
}
