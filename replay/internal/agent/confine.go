package agent

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
)

// chooseSandbox turns the sandbox on where it can be, and warns of what it leaves open.
func (a *Agent) chooseSandbox(unavailable func() error) error {
	if a.cfg.Agent.Sandbox == "off" {
		return nil
	}
	if err := unavailable(); err != nil {
		if a.cfg.Agent.Sandbox == "required" {
			return usererr.New("the sandbox is required, but %w", err).At(a.cfg.Place("agent.sandbox")).
				Fix("Run on Linux 6.7 or newer with Landlock, or write sandbox: auto")
		}
		a.warn("The agent runs without a sandbox, because %v. It can connect to whatever this machine can.", err)
		return nil
	}
	a.sandboxed = true
	if err := sandbox.Watchable(); err != nil {
		a.warn("A connection that the sandbox refuses will be no finding, because %v.", err)
	} else {
		a.watched, a.names = true, readLocalNames(a.cfg.Network.Allow)
	}
	for i, address := range a.cfg.Network.Allow {
		host, digits, _ := net.SplitHostPort(address) // the config has checked the form
		port, err := strconv.ParseUint(digits, 10, 16)
		if err != nil {
			return usererr.New("%q is not a port", digits).At(a.cfg.Place(fmt.Sprintf("network.allow[%d]", i))).Fix("Write one from 1 to 65535")
		}
		a.allowedPorts = append(a.allowedPorts, int(port))
		isSource := slices.ContainsFunc(a.sources, func(s *source) bool { return uint64(s.Port) == port })
		if !isLoopback(host) || slices.Contains(sharedPorts, int(port)) || isSource {
			a.warn("network.allow lists %s. The sandbox filters by port alone, so port %d is open on every host.", address, port)
		}
	}
	if socket := a.postgresSocket(); socket != "" && !sandbox.StopsUnixSockets() {
		a.warn("On this kernel the sandbox does not cover Unix sockets, so the agent could reach the PostgreSQL server at %s.", socket)
	}
	return nil
}

// sharedPorts are those of the web, mail and databases, on which production is likely to listen too.
var sharedPorts = []int{25, 80, 443, 465, 587, 3306, 5432, 6379, 6432}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (a *Agent) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
}

func (a *Agent) sandboxRules(wires Wires) sandbox.Rules {
	rules := sandbox.Rules{Ports: slices.Concat(wires.Ports, a.allowedPorts)}
	if a.watched {
		rules.Refused, rules.Unseen = wires.Refused, func() { a.unseen.Store(true) }
	}
	if wires.Bypassed != nil {
		watch := bypassWatch{a.names, a.program, wires.Bypassed}
		rules.Lookup, rules.Socket = watch.lookup, watch.socket
	}
	return rules
}

// onThread runs f, which starts the process, on a thread that stays until f returns and that has the launch's sandbox.
func (l launch) onThread(f func() error) error {
	if l.sandboxed {
		return sandbox.Confined(l.rules, f)
	}
	return sandbox.Unconfined(f)
}
