package agent

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/replaydiff/replaydiff/recorder"
)

const maxQuoted = 300

// startRemedies holds the reasons for a failed start that lie with the agent, not with us.
var startRemedies = map[syscall.Errno]string{
	syscall.ENOENT:  "Check that it still exists, and that its #! line names an installed program and does not end in CRLF.",
	syscall.ENOEXEC: "Give a script a #! line, or build the program for this machine.",
	syscall.EACCES:  "Make it, and the program on its #! line, executable.",
	syscall.E2BIG:   "Shorten agent.command and agent.env.",
}

// problem turns the way in which the process ended into the agent's problem or our error.
func (a *Agent) problem(ended error, log string) (*recorder.Problem, error) {
	if ended == nil {
		return nil, nil
	}
	if errors.Is(ended, context.DeadlineExceeded) {
		return &recorder.Problem{
			Code:    recorder.Timeout,
			Subject: "agent.timeout",
			Message: fmt.Sprintf("The agent did not end within %s. Find what it waits for, or raise agent.timeout. %s",
				a.cfg.Agent.Timeout, lastWords(log)),
		}, nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](ended); ok {
		subject := fmt.Sprintf("exit status %d", exit.ExitCode())
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			subject = strings.TrimSpace("signal " + unix.SignalName(status.Signal()))
		}
		message := fmt.Sprintf("The agent ended with %s. %s", subject, lastWords(log))
		return &recorder.Problem{Code: recorder.AgentError, Subject: subject, Message: message}, nil
	}
	errno, _ := errors.AsType[syscall.Errno](ended)
	if remedy := startRemedies[errno]; remedy != "" && errors.As(ended, new(startError)) {
		message := fmt.Sprintf("The agent %s could not be started: %v. %s", a.cfg.Agent.Command[0], errno, remedy)
		return &recorder.Problem{Code: recorder.AgentError, Subject: "start", Message: message}, nil
	}
	return nil, fmt.Errorf("run the agent: %w", ended)
}

// lastWords quotes the last line of output, or the error of a crash in Node, which goes on to its stack, its fields and Node's version.
func lastWords(log string) string {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	if n := len(lines) - 1; n >= 0 && strings.HasPrefix(lines[n], "Node.js v") {
		lines = slices.DeleteFunc(lines[:n], func(line string) bool { return line[0] == ' ' || line == "}" })
	}
	for _, line := range slices.Backward(lines) {
		line = strings.TrimSpace(line)
		if len(line) > maxQuoted {
			line = firstBytes(line, maxQuoted) + "…"
		}
		if line != "" {
			return "Its last output: " + line
		}
	}
	return "It printed nothing."
}
