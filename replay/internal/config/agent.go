package config

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Agent is the program under test. Command and Env are expanded for each case.
type Agent struct {
	Command []string `yaml:"command" expand:"later"`
	// Serve is set for a long-running agent, to which each case is posted.
	Serve   *Serve            `yaml:"serve"`
	Timeout time.Duration     `yaml:"timeout"`
	Env     map[string]string `yaml:"env" expand:"later"`
	// Sandbox is auto, required or off.
	Sandbox   string `yaml:"sandbox"`
	FakeClock bool   `yaml:"fake_clock"`
}

// Serve says where a long-running agent takes its cases.
type Serve struct {
	Path string `yaml:"path"`
	// Body is "input" to post the input alone. The default is "case".
	Body string `yaml:"body"`
}

func (d *decoder) validateAgent(agent Agent) {
	d.Require(agent.Timeout > 0, "agent.timeout", "%s leaves the agent no time.\nWrite a limit such as 2m", agent.Timeout)
	d.RequireOneOf("agent.sandbox", agent.Sandbox, "auto", "required", "off")
	d.Require(agent.Serve == nil || strings.HasPrefix(agent.Serve.Path, "/"), "agent.serve.path",
		"there is no path to post the cases to.\nWrite one that starts with a slash, such as /cases")
	if agent.Serve != nil && agent.Serve.Body != "" {
		d.RequireOneOf("agent.serve.body", agent.Serve.Body, "case", "input")
	}
	d.validateEnv("agent.env", agent.Env)
}

func (d *decoder) validateEnv(key string, env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		d.Require(name != "" && !strings.ContainsAny(name, "= \x00"), key+"."+name,
			"this is not a variable's name.\nWrite NAME: value")
	}
}
