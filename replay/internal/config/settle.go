package config

import (
	"fmt"
	"time"
)

// Settle counts the work that is left where no known queue holds it.
type Settle struct {
	SQL     []Query  `yaml:"sql"`
	Command []string `yaml:"command" expand:"later"`
	// Timeout is nil when it is not given.
	Timeout *time.Duration `yaml:"timeout"`
}

// Limit is how long a case may take to settle, once the agent is done.
func (s Settle) Limit() time.Duration {
	if s.Timeout == nil {
		return 30 * time.Second
	}
	return *s.Timeout
}

// Settles reports whether a case waits for work that goes on after the agent is done.
func (c *Config) Settles() bool { return len(c.Processes) > 0 || c.Settle != nil }

// SettleSection is empty if the config has none.
func (c *Config) SettleSection() Settle {
	if c.Settle == nil {
		return Settle{}
	}
	return *c.Settle
}

func (d *decoder) validateSettle(s Settle) {
	d.Require(s.Limit() >= time.Millisecond, "settle.timeout", "%s leaves a case no time to settle.\nWrite a limit such as 30s", s.Limit())
	for i, q := range s.SQL {
		d.Require(q.SQL != "", fmt.Sprintf("settle.sql[%d]", i), "there is no query.\nWrite one that counts the work that is left")
	}
}
