package agent

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A Program runs beside the agent, and is checked, confined, given a clock and ended as a served agent is.
type Program struct{ agent *Agent }

// NewProgram is [New] for the command and the variables under another key of the config.
func NewProgram(cfg *config.Config, key string, command []string, env map[string]string, provided []string) (*Program, error) {
	its := *cfg
	its.Agent.Command, its.Agent.Env, its.Agent.Serve = command, env, &config.Serve{}
	a, err := newAgent(&its, key, provided)
	if err != nil {
		return nil, err
	}
	return &Program{a}, nil
}

func (a *Agent) name() string {
	if a.key == "agent" {
		return "the agent"
	}
	return a.key
}

// Warnings include those of the sandbox, which are the agent's too.
func (p *Program) Warnings() []string { return p.agent.warnings }

// FollowsClock reports whether agent.fake_clock is on, and can be expected to have an effect.
func (p *Program) FollowsClock() bool { return p.agent.clockFollows }

// Groups is [Agent.Groups].
func (p *Program) Groups() []int { return p.agent.Groups() }

// A Process is one worker's instance of a program. It can be started again, and keeps its port and its home.
type Process struct {
	runner *Runner
	wires  Wires
}

// NewProcess starts nothing yet. The caller must call [Process.Close].
func (p *Program) NewProcess(wires Wires, port int) (*Process, error) {
	r := p.agent.NewRunner()
	r.port = port
	_, err := r.Begin(wires)
	return &Process{r, wires}, err
}

// Start starts the process unless it is running, and does not wait for it. Either way its clock is set to now.
func (p *Process) Start(now time.Time) error {
	if !p.Started() {
		if err := p.runner.folder.emptyState(); err != nil {
			return err
		}
	}
	_, err := p.runner.serving(p.wires, now)
	return err
}

// Started reports whether it has been started and not stopped. It may have died.
func (p *Process) Started() bool { return p.runner.server != nil && !p.runner.server.retired.Load() }

// Group is the process group, or 0 before there is one.
func (p *Process) Group() int { return int(p.runner.server.group.Load()) }

// Death says how a started process ended, as in "ended with exit status 1". It is empty while the process lives.
func (p *Process) Death() string {
	if !p.Started() || !p.runner.server.dead() {
		return ""
	}
	switch ended := p.runner.server.ended; {
	case ended == nil:
		return "ended with exit status 0"
	case errors.As(ended, new(*exec.ExitError)):
		return "ended with " + ended.Error()
	default:
		return fmt.Sprintf("could not be run (%v)", ended)
	}
}

// Output returns what it has printed since the last call, as in [Exit].
func (p *Process) Output() string { return p.runner.output.take() }

// Finish takes the program's secrets out of a recording, and adds its output to the log, with a label before each line.
func (p *Process) Finish(recording *recorder.Recording, label string) {
	p.runner.Redact(recording)
	var output strings.Builder
	for line := range strings.Lines(p.Output()) {
		output.WriteString(label + strings.TrimSuffix(line, "\n") + "\n")
	}
	if output.Len() == 0 {
		return
	}
	if recording.Log != "" && !strings.HasSuffix(recording.Log, "\n") {
		recording.Log += "\n"
	}
	recording.Log = joinLogs(recording.Log, output.String())
}

// Stop kills its process group.
func (p *Process) Stop() { p.runner.Stop() }

// Close stops it and removes its home.
func (p *Process) Close() error { return p.runner.Close() }

// Run runs the program once, in a home of its own, and returns its redacted output. It fails unless the exit status is 0.
func (p *Program) Run(ctx context.Context, wires Wires, now time.Time) (_ string, err error) {
	folder, err := newScratch()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, folder.remove()) }()
	l, err := p.agent.prepare(wires, folder, now, nil)
	if err != nil {
		return "", err
	}
	output := newLog(secrets(p.agent.fixed, wires.Env))
	_, err = l.run(ctx, nil, output)
	return output.String(), err
}
