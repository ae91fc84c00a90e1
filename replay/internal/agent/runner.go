package agent

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const maxRemovals = 64

// Wires lead an agent to the taps. They are the same in each of a worker's trials.
type Wires struct {
	Env map[string]string
	// Ports are those to which the sandbox lets the agent connect.
	Ports []int
	// Refused hears of each connection that the sandbox refuses.
	Refused func(to netip.AddrPort)
	// Bypassed hears of each call that goes round the taps by a host's name, or by the path of a Unix socket.
	Bypassed func(target string)
}

// A Runner runs the agent for one worker, one session after another. It keeps a served agent alive between them.
type Runner struct {
	agent *Agent
	// removals of old folders run beside the next case: while a copy of the database is written out, one can take most of a second.
	removals errgroup.Group

	// The rest is a served agent's. Without a port, each start finds a free one.
	port   int
	folder scratch
	output *sharedLog
	mu     sync.Mutex
	server *server
}

// NewRunner starts nothing yet. The caller must call [Runner.Close].
func (a *Agent) NewRunner() *Runner {
	r := &Runner{agent: a}
	r.removals.SetLimit(maxRemovals)
	return r
}

// Begin opens a session with an empty state folder. The caller must call [Session.Close].
func (r *Runner) Begin(wires Wires) (_ *Session, err error) {
	s := &Session{runner: r, wires: wires}
	if !r.agent.Served() {
		s.folder, err = newScratch()
		return s, err
	}
	if r.folder == "" {
		if r.folder, err = newScratch(); err != nil {
			return nil, err
		}
		r.output = newSharedLog(secrets(r.agent.fixed, wires.Env))
	}
	s.folder = r.folder
	return s, r.folder.emptyState()
}

// serving returns the served agent, started if need be, with its clock at now.
func (r *Runner) serving(wires Wires, now time.Time) (_ *server, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server == nil || r.server.retired.Load() {
		if r.server != nil {
			r.server.kill() // waits until it is dead
		}
		r.server, err = r.startServer(wires, now)
	} else if r.agent.faketime != "" {
		err = r.agent.clock(r.folder).Set(now)
	}
	return r.server, err
}

// sinceReply returns what a served agent has printed since its last delivery ended, and its death if it has died since.
func (r *Runner) sinceReply() (exit Exit, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server == nil {
		return Exit{}, nil
	}
	died := r.server.dead() && !r.server.retired.Load()
	exit.Log = r.output.take()
	if died {
		r.server.kill()
		exit.Problem, err = r.failure(r.server, reply{err: errDead}, exit.Log)
	}
	return exit, err
}

// Stop kills a served agent. The next delivery starts it again.
func (r *Runner) Stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server != nil {
		r.server.kill()
	}
}

// Close kills a served agent, and returns once all the folders are removed.
func (r *Runner) Close() error {
	r.Stop()
	if r.folder != "" {
		r.removals.Go(r.folder.remove)
	}
	return r.removals.Wait()
}
