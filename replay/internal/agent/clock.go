package agent

import (
	"fmt"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/agent/fakeclock"
)

func (a *Agent) chooseClock() (err error) {
	if !a.cfg.Agent.FakeClock {
		return nil
	}
	if a.faketime, err = fakeclock.Find(); err != nil {
		return fmt.Errorf("%s: %w", a.cfg.Place("agent.fake_clock"), err)
	}
	if a.key != "agent" && fakeclock.Hangs(a.program) {
		a.faketime = ""
		a.warn("%s keeps the real time: it uses jemalloc, with which libfaketime hangs.", a.key)
		return nil
	}
	doubt := fakeclock.Doubt(a.program)
	if a.clockFollows = doubt == ""; !a.clockFollows {
		a.warn("agent.fake_clock may have no effect: %s. Have %s read the case's time, or name its interpreter in %s.command.", doubt, a.name(), a.key)
	}
	return nil
}

func (a *Agent) clock(folder scratch) fakeclock.Clock {
	return fakeclock.Clock{Library: a.faketime, Dir: folder.clock()}
}

func (a *Agent) clockVariables(folder scratch, now time.Time) (map[string]string, error) {
	switch {
	case a.faketime == "":
		return nil, nil
	case a.Served():
		return a.clock(folder).Settable(now)
	}
	return a.clock(folder).Fixed(now)
}
