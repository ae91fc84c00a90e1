package agent

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const (
	caseVariable  = "REPLAYDIFF_CASE"
	nowVariable   = "REPLAYDIFF_NOW"
	stateVariable = "REPLAYDIFF_STATE_DIR"
	inputVariable = "REPLAYDIFF_INPUT"
	binVariable   = "REPLAYDIFF_BIN"
)

func inheritedVariables() map[string]string {
	inherited := map[string]string{}
	for _, name := range []string{"PATH", "LANG", "TZ", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			inherited[name] = value
		}
	}
	return inherited
}

// fixedVariables reads the caller's variables that the agent's config names. One that
// a wire provides is never read, so the caller's own DATABASE_URL cannot reach the agent.
func fixedVariables(cfg *config.Config, provided []string) (map[string]string, error) {
	perCase := append([]string{caseVariable, nowVariable, stateVariable}, provided...)
	fixed := map[string]string{}
	lookup := func(name string) (string, bool) {
		if slices.Contains(perCase, name) {
			return "", true
		}
		value, ok := os.LookupEnv(name)
		if name == binVariable {
			self, err := os.Executable()
			value, ok = self, err == nil
		}
		fixed[name] = value
		return value, ok
	}
	_, _, err := expand(cfg, lookup)
	return fixed, err
}

// expand returns agent.command and agent.env with their variables filled in.
func expand(cfg *config.Config, lookup func(string) (string, bool)) (command []string, env map[string]string, err error) {
	fill := func(path, text string) string {
		value, fault := config.Expand(text, lookup)
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", cfg.Place(path), fault))
		}
		return value
	}
	for i, word := range cfg.Agent.Command {
		command = append(command, fill(fmt.Sprintf("agent.command[%d]", i), word))
	}
	env = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agent.Env)) {
		env[name] = fill("agent.env."+name, cfg.Agent.Env[name])
	}
	return command, env, err
}

// prepare works out the command and the environment for one case. agent.env has
// the last word, so that it can respell DATABASE_URL for a driver.
func (s *Session) prepare(c recorder.Case, now time.Time) (launch, error) {
	a, wires, folder := s.runner.agent, s.wires.Env, s.folder
	own := map[string]string{caseVariable: c.ID, nowVariable: moment(now), stateVariable: folder.state()}
	command, configured, err := expand(a.cfg, lookupIn(merge(a.fixed, own, wires)))
	if err != nil {
		return launch{}, err
	}
	return launch{
		program: a.program,
		args:    command[1:],
		dir:     a.cfg.Dir,
		env:     merge(a.inherited, map[string]string{"HOME": folder.home()}, own, wires, configured),
		scratch: folder,
	}, nil
}

// merge joins sets of variables. Later ones win.
func merge(sets ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	return merged
}

func lookupIn(variables map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := variables[name]
		return value, ok
	}
}

// environ spells variables as a process takes them.
func environ(variables map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		list = append(list, name+"="+variables[name])
	}
	return list
}
