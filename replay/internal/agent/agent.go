// Package agent runs the program under test, with none of the caller's environment but what the config names.
//
// Each worker has a [Runner], each trial a [Session], and a session one [Delivery] or, in a drill, several.
package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// An Agent is safe for concurrent use.
type Agent struct {
	cfg *config.Config
	// key is the section that names the program: agent, or that of a [Program].
	key string
	// program is the absolute path of the command's first word.
	program string
	// fixed holds the variables that the config names and that are the same for every case.
	fixed map[string]string
	// inherited holds the caller's variables that every agent gets.
	inherited map[string]string
	sources   []*source

	// watched says that the sandbox can report what it refuses.
	sandboxed, watched bool
	allowedPorts       []int
	names              localNames
	// unseen says that the sandbox has met a call whose destination it could not read.
	unseen atomic.Bool
	// faketime is the path of libfaketime, if the clock is to be set.
	faketime     string
	clockFollows bool
	warnings     []string
	// groups holds the process groups that are running.
	groups sync.Map
}

// An Exit is how one delivery ended.
type Exit struct {
	// Log is standard output and error together: redacted, valid UTF-8, and at most 256 KiB.
	Log    string
	Millis float64
	// Problem is set when the agent failed or timed out.
	Problem *recorder.Problem
	// Killed says that [Session.Kill] ended it, which is no problem of the agent's.
	Killed bool
	// KilledChild says that a process of the agent's had to be killed after it.
	KilledChild bool
}

// New checks that the program can be run and that each ${NAME} in the command and
// its environment will have a value, and that none of it opens production.
// provided names the variables that the wires set for each case.
func New(cfg *config.Config, provided []string) (*Agent, error) {
	if len(cfg.Agent.Command) == 0 {
		return nil, usererr.New("there is no agent to run").At(cfg.Place("agent.command")).
			Fix("Name its program and arguments, as in command: [node, agent.js]")
	}
	a, err := newAgent(cfg, "agent", provided)
	if err == nil && a.Served() && !cfg.Settles() {
		a.warn("The agent outlives its cases (agent.serve), so work that it puts off is counted in a later case, or not at all.")
	}
	return a, err
}

func newAgent(cfg *config.Config, key string, provided []string) (*Agent, error) {
	fixed, err := fixedVariables(cfg, key, provided)
	if err != nil {
		return nil, err
	}
	a := &Agent{cfg: cfg, key: key, fixed: fixed, inherited: inheritedVariables(), sources: readSources(cfg)}
	if err := errors.Join(a.refuseSecrets(provided), a.refusePerCase()); err != nil {
		return nil, err
	}
	if a.program, err = a.findProgram(); err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Place(key+".command"), err)
	}
	if err := errors.Join(a.chooseSandbox(sandbox.Available), a.chooseClock()); err != nil {
		return nil, err
	}
	return a, nil
}

// Served reports whether the agent is a long-running one, which outlives its cases.
func (a *Agent) Served() bool { return a.cfg.Agent.Serve != nil }

// Describe says how far the agent is confined, and whether its clock is set.
func (a *Agent) Describe(manifest *recorder.Manifest) {
	manifest.Sandbox, manifest.FakeClock = a.sandboxed, a.clockFollows
	manifest.Warnings = append(manifest.Warnings, a.warnings...)
}

// Groups lists the process groups that are running, on all workers.
func (a *Agent) Groups() (groups []int) {
	for group := range a.groups.Range {
		groups = append(groups, group.(int))
	}
	return groups
}

// encodeCase writes what the agent may know: never who handled the case, or how.
func encodeCase(c recorder.Case) ([]byte, error) {
	visible := struct {
		ID    string          `json:"id"`
		At    string          `json:"at"`
		Input recorder.Fields `json:"input"`
	}{c.ID, moment(c.At), c.Input}
	if visible.Input == nil {
		visible.Input = recorder.Fields{}
	}
	return encode(c.ID, visible)
}

// encodeRequest writes what is posted to a served agent.
func (a *Agent) encodeRequest(c recorder.Case) ([]byte, error) {
	if a.cfg.Agent.Serve.Body != "input" {
		return encodeCase(c)
	}
	input := recorder.Fields{}
	maps.Copy(input, c.Input)
	return encode(c.ID, input)
}

func encode(id string, visible any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(visible); err != nil {
		return nil, fmt.Errorf("write case %s as JSON: %w", id, err)
	}
	return line.Bytes(), nil
}

func moment(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func millisSince(t time.Time) float64 { return float64(time.Since(t).Microseconds()) / 1000 }
