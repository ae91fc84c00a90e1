// Package app runs the team's application beside the agent: the processes of the config's app section, once for each worker.
//
// A nil [App] or [Instance] stands for a config with no such section, and does nothing.
package app

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// An App is safe for concurrent use.
type App struct {
	cfg *config.Config
	// programs has one for each of the config's processes.
	programs []*agent.Program
}

// EnvNames lists the variables that the taps set for the agent.
func EnvNames(cfg *config.Config) []string {
	names := tap.EnvNamesFor(cfg.Services)
	for _, p := range cfg.Processes {
		names = append(names, p.Variable()+"_URL", p.Variable()+"_PORT")
	}
	return names
}

// New checks each process as [agent.New] does the agent, and starts none.
func New(cfg *config.Config) (*App, error) {
	if len(cfg.Processes) == 0 {
		return nil, nil
	}
	if err := requireSandbox(cfg, sandbox.Available); err != nil {
		return nil, err
	}
	a, provided := &App{cfg: cfg}, slices.AppendSeq(EnvNames(cfg), maps.Values(tap.WebhookSenders()))
	for _, p := range cfg.Processes {
		program, err := agent.NewProgram(cfg, p.Key(), p.Command, p.Env, provided)
		if err != nil {
			return nil, err
		}
		a.programs = append(a.programs, program)
	}
	return a, nil
}

func requireSandbox(cfg *config.Config, available func() error) error {
	if cfg.Agent.Sandbox == "off" {
		return nil
	}
	if err := available(); err != nil {
		return usererr.New("the application could reach production's queues, as there is no sandbox: %w", err).At(cfg.Place("app")).
			Fix("Run on Linux 6.7 or newer with Landlock. On a machine that cannot reach production, write agent.sandbox: off")
	}
	return nil
}

// Describe adds the warnings that the manifest lacks.
func (a *App) Describe(manifest *recorder.Manifest) {
	if a == nil {
		return
	}
	for _, program := range a.programs {
		for _, warning := range program.Warnings() {
			if !slices.Contains(manifest.Warnings, warning) {
				manifest.Warnings = append(manifest.Warnings, warning)
			}
		}
	}
}

// Groups lists the process groups that are running, on all workers.
func (a *App) Groups() (groups []int) {
	if a == nil {
		return nil
	}
	for _, program := range a.programs {
		groups = append(groups, program.Groups()...)
	}
	return groups
}
