package agent

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const (
	caseVariable  = "REPLAYDIFF_CASE"
	nowVariable   = "REPLAYDIFF_NOW"
	stateVariable = "REPLAYDIFF_STATE_DIR"
	inputVariable = "REPLAYDIFF_INPUT"
	portVariable  = "PORT"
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
func fixedVariables(cfg *config.Config, key string, provided []string) (map[string]string, error) {
	perCase := append([]string{caseVariable, nowVariable, stateVariable}, provided...)
	if cfg.Agent.Serve != nil {
		perCase = append(perCase, portVariable)
	}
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
	_, _, err := expand(cfg, key, lookup)
	return fixed, err
}

// expand returns agent.command and agent.env with their variables filled in.
func expand(cfg *config.Config, key string, lookup func(string) (string, bool)) (command []string, env map[string]string, err error) {
	fill := func(path, text string) string {
		value, problem := config.Expand(text, lookup)
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", cfg.Place(path), problem))
		}
		return value
	}
	for i, word := range cfg.Agent.Command {
		command = append(command, fill(fmt.Sprintf("%s.command[%d]", key, i), word))
	}
	env = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agent.Env)) {
		env[name] = fill(key+".env."+name, cfg.Agent.Env[name])
	}
	return command, env, err
}

// prepare works out the command and the environment of a process for one case.
func (s *Session) prepare(c recorder.Case, now time.Time) (launch, error) {
	own := map[string]string{caseVariable: c.ID, nowVariable: moment(now)}
	if s.runner.agent.Served() { // a shell in its place
		port, err := freePort()
		if err != nil {
			return launch{}, err
		}
		own[portVariable] = strconv.Itoa(port)
		l, err := s.runner.agent.prepare(s.wires, s.folder, now, own)
		l.rules.Ports = append(l.rules.Ports, port)
		return l, err
	}
	return s.runner.agent.prepare(s.wires, s.folder, now, own)
}

// prepare gives agent.env the last word, so that it can respell DATABASE_URL for a driver.
func (a *Agent) prepare(wires Wires, folder scratch, now time.Time, own map[string]string) (launch, error) {
	clock, err := a.clockVariables(folder, now)
	if err != nil {
		return launch{}, fmt.Errorf("set the agent's clock: %w", err)
	}
	ours := extend(merge(own, map[string]string{stateVariable: folder.state()}, wires.Env), clock)
	command, configured, err := expand(a.cfg, a.key, lookupIn(merge(a.fixed, ours)))
	if err != nil {
		return launch{}, err
	}
	// With a fresh home, npx would ask for a newer npm at each start.
	system := map[string]string{"HOME": folder.home(), "NPM_CONFIG_UPDATE_NOTIFIER": "false"}
	if a.program == a.fixed[binVariable] {
		// The demo's agent is this binary, which is slow to start: testcontainers lists every process, and garbage is collected early.
		system["HOST_PROC"], system["GOGC"] = folder.home(), "800"
	}
	return launch{
		program:   a.program,
		args:      command[1:],
		dir:       a.cfg.Dir,
		env:       extend(merge(a.inherited, system, ours), configured),
		kept:      keptOf(merge(system, ours)),
		scratch:   folder,
		rules:     a.sandboxRules(wires),
		sandboxed: a.sandboxed,
		groups:    &a.groups,
	}, nil
}

// lists are the variables that hold preloads, with their separators.
var lists = map[string]string{"NODE_OPTIONS": " ", "PYTHONPATH": ":", "LD_PRELOAD": ":"}

// extend is merge, but adds to a list. Ours stays in front, wherever theirs names it: Python runs only the first sitecustomize.
func extend(ours, theirs map[string]string) map[string]string {
	merged := merge(ours, theirs)
	for name, separator := range lists {
		if ours[name] != "" {
			rest := strings.ReplaceAll(separator+theirs[name]+separator, separator+ours[name]+separator, separator)
			merged[name] = strings.Trim(ours[name]+separator+strings.Trim(rest, separator), separator)
		}
	}
	return merged
}

// refusePerCase keeps a served agent from taking its first case's id and time for those of all.
func (a *Agent) refusePerCase() error {
	_, _, err := expand(a.cfg, a.key, func(name string) (string, bool) { return "", name != caseVariable && name != nowVariable })
	if a.key != "agent" && err != nil {
		return fmt.Errorf("%s: a process has no ${%s} or ${%s}, since it outlives the case.\nRemove them", a.cfg.Place(a.key), caseVariable, nowVariable)
	}
	if a.Served() && err != nil {
		return usererr.New("a served agent has no ${%s} or ${%s}, since it outlives the case", caseVariable, nowVariable).At(a.cfg.Place("agent.serve")).
			Fix("Read id and at from the request")
	}
	return nil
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
