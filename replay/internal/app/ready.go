package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/app/proc"
)

const (
	lookEvery = 10 * time.Millisecond
	// wrongPortTime is how long a process may listen on other ports alone, as for its metrics, before it is taken to ignore PORT.
	wrongPortTime = 10 * time.Second
	// A start is over when the process has been idle for idleTime or, if it has said that it is ready, idleTimeOnceReady.
	idleTime          = 300 * time.Millisecond
	idleTimeOnceReady = 50 * time.Millisecond
	// maxBusyTime ends the wait for one that is never idle.
	maxBusyTime = 20 * time.Second
)

// ready starts a process or, if it is running, sends its reset request.
func (in *Instance) ready(ctx context.Context, p process, now time.Time) error {
	if p.run.Started() {
		return in.reset(ctx, p)
	}
	if err := p.run.Start(now); err != nil {
		return err
	}
	if p.Ready == "" {
		return in.awaitIdle(ctx, p, idleTime)
	}
	if err := in.awaitReady(ctx, p); err != nil {
		return err
	}
	return in.awaitIdle(ctx, p, idleTimeOnceReady)
}

func (in *Instance) reset(ctx context.Context, p process) error {
	method, path, _ := p.ResetRequest()
	limited, cancel := context.WithTimeout(ctx, in.cfg.Agent.Timeout)
	defer cancel()
	if answer := in.request(limited, p, method, path); answer != "" && ctx.Err() == nil {
		return in.fail(p, "Name a request that answers 2xx, or write reset: restart", "the process was not reset: %s", answer)
	}
	return ctx.Err()
}

// request returns what is wrong with the answer, or nothing for a 2xx.
func (in *Instance) request(ctx context.Context, p process, method, path string) string {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, nil)
	if err != nil {
		return err.Error()
	}
	request.Host = fmt.Sprint("localhost:", p.port)
	if len(p.Hosts) > 0 { // it may answer to no other name
		request.Host = p.Hosts[0]
	}
	reply, err := in.taps.Send(p.Name, request)
	if err != nil {
		return fmt.Sprintf("%s %s got no answer", method, path)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 1<<20) // the status says all
	if reply.StatusCode/100 != 2 {
		return fmt.Sprintf("%s %s answered %d", method, path, reply.StatusCode)
	}
	return ""
}

func (in *Instance) awaitReady(ctx context.Context, p process) error {
	limited, cancel := context.WithTimeout(ctx, in.cfg.Agent.Timeout)
	defer cancel()
	answer, elsewhere := "", watchPorts{process: p}
	for limited.Err() == nil && !elsewhere.tooLong() {
		if err := in.Alive(); err != nil {
			return err
		}
		if !listens(p.port) {
			elsewhere.look()
		} else if elsewhere.ports = nil; !p.ReadyByHTTP() {
			return nil
		} else if latest := in.request(limited, p, http.MethodGet, p.Ready); latest == "" {
			return nil
		} else if answer == "" || limited.Err() == nil {
			answer = latest
		}
		time.Sleep(lookEvery)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(elsewhere.ports) > 0:
		return in.fail(p, usePort, "the process listens on port %d, and not on its PORT", elsewhere.ports[0])
	case answer == "":
		return in.fail(p, usePort+". If it starts slowly, raise agent.timeout", "the process did not listen on its PORT within %s", in.cfg.Agent.Timeout)
	}
	return in.fail(p, "Name a path under ready that answers 2xx, or write ready: tcp", "the process was not ready within %s: %s",
		in.cfg.Agent.Timeout, answer)
}

const usePort = `Each worker's has a port of its own. Have it read PORT, or pass "${PORT}" in its command or env`

func listens(port int) bool {
	return slices.ContainsFunc([]string{"127.0.0.1", "::1"}, func(host string) bool {
		conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, fmt.Sprint(port)), time.Second)
		return err == nil && conn.Close() == nil
	})
}

// watchPorts follows the ports on which a process listens while it does not on its own.
type watchPorts struct {
	process       process
	ports         []int
	looked, since time.Time
}

func (w *watchPorts) look() {
	if time.Since(w.looked) < 25*lookEvery {
		return
	}
	if w.looked = time.Now(); len(w.ports) == 0 {
		w.since = w.looked
	}
	w.ports = slices.DeleteFunc(proc.Ports(w.process.run.Group()), func(port int) bool { return port == w.process.port })
}

func (w *watchPorts) tooLong() bool { return len(w.ports) > 0 && time.Since(w.since) > wrongPortTime }

// awaitIdle lets a start run its course: a process may set up its queue after it listens, and one with no ready gives no sign at all.
// Polling is idle. So the process may use a little time, and may repeat a statement.
func (in *Instance) awaitIdle(ctx context.Context, p process, span time.Duration) error {
	if !proc.Available && p.Ready == "" {
		span = 2 * time.Second
	}
	for deadline := time.Now().Add(maxBusyTime); time.Now().Before(deadline); {
		activity, busy, looks := in.taps.Activity(), 0, int(span/lookEvery)
		for range looks {
			time.Sleep(lookEvery)
			if len(in.taps.Pending()) > 0 || proc.Running(p.run.Group()) {
				busy++
			}
		}
		if err := in.Alive(); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if 5*busy <= looks && activity == in.taps.Activity() {
			break
		}
	}
	return nil
}
