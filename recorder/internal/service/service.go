// Package service is the contract of what an agent talks to beside Postgres. Each lifetime opens the next:
//
//	Service (the config's section) → Backend (a run) → Endpoint (a worker) → Session (a trial)
//
// What only some services can do is an optional interface. Package servicetest checks the rules.
package service

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// A Service is its section of the config, with the defaults.
type Service interface {
	conf.Section
	// EnvNames lists the variables in each of its endpoints' [Access].
	EnvNames() []string
	Open(context.Context, NewDatabase) (Backend, error)
}

// NewDatabase makes an empty database on the throwaway server, which goes when the server does. With a cache, see [History.Kept].
type NewDatabase = func(ctx context.Context, name string) (*pgx.ConnConfig, error)

// A Backend is shared by all workers. It may be a [Loader], a [Completer] or a [Checker].
type Backend interface {
	Listen(Worker) (Endpoint, error)
	io.Closer
}

// A Worker describes the worker's HTTP proxy, which gets the agent's requests to any host.
type Worker struct {
	// URL is the proxy's own address, and IsOwn reports whether a request names it rather than another host.
	URL   string
	IsOwn func(*http.Request) bool
	// TLS has certificates that the agent trusts.
	TLS *tls.Config
}

// An Endpoint serves one trial after another, at the same address.
type Endpoint interface {
	Access() Access
	Begin(*Trial) (Session, error)
	io.Closer
}

// A Joiner is an endpoint whose sessions have state. Each process of the application has endpoints of its own,
// and on these Join is called in the place of Begin, with the agent's session of the same trial.
type Joiner interface {
	Join(t *Trial, agent Session) Session
}

// Access is what leads an agent to an endpoint.
type Access struct {
	Env map[string]string
	// Ports are the loopback ports that the endpoint listens on itself. The sandbox blocks any other.
	Ports []int
	// Secrets and Addresses name the values that differ from run to run, so that a prompt which quotes one is still found in the cache.
	Secrets, Addresses map[string]string
}

// A Trial is one replay of one case. A session writes what it sees to Journal, and passes each write through Gate.
type Trial struct {
	Case    recorder.Case
	Number  int
	Journal *journal.Journal
	Gate    *writegate.Gate
	// Access is that of the whole worker.
	Access Access
	// Complete asks every [Completer].
	Complete func(context.Context, recorder.Action) (recorder.Action, error)
	// Announce queues the webhooks of a write, in the order of the calls. They go out once answered is closed.
	Announce func(webhooks []Webhook, answered <-chan struct{})
	// Drill means that faults are injected and the agent may be started again. Served means that the agent outlives the trial.
	Drill, Served bool
	// Plea is what a drill has added to the customer's last message.
	Plea string
	// Gap marks the time between two trials of a served agent, in which any event keeps both from being judged. A gap's sessions are not ended.
	Gap bool
}

// A Session is safe for concurrent use, and keeps nothing of earlier trials.
// It may be a [Server], a [Blocker], a [Collector] or a [Clock].
type Session interface {
	// End breaks off or waits for what is under way. The gap that follows may have begun already.
	End()
}

// A Server answers HTTP. Serve reports false, and writes nothing, if the request is not for its service.
type Server interface {
	Serve(http.ResponseWriter, *http.Request) bool
}

// A Blocker refuses, in its service's own words, a request that no [Server] took.
type Blocker interface {
	Block(http.ResponseWriter, *http.Request) bool
}

// A Collector is told of actions that do not pass the gate.
type Collector interface {
	// Count says how many there are so far.
	Count() int
	// Collect writes them to the journal, after the session has ended.
	Collect(context.Context) error
}

// A Clock is told when a drill has moved the journal's clock on.
type Clock interface{ TimePassed() }

// Stateless is embedded by a backend, an endpoint or a session that has nothing to release.
type Stateless struct{}

// Close implements [Backend] and [Endpoint].
func (Stateless) Close() error { return nil }

// End implements [Session].
func (Stateless) End() {}
