// Package tap records an agent: it starts the proxies and the services for a case, and returns the recording.
//
// It is public only because package replay, which is the way to use it, must import it.
package tap

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/rowcapture"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/webhooks"
)

// InstallCapture puts row capture into a database, and so into every copy of it.
func InstallCapture(ctx context.Context, conn *pgx.Conn) error { return rowcapture.Install(ctx, conn) }

// Taps are the wires of one worker. They keep their addresses from case to case.
type Taps struct {
	// actor is the agent, and app has one for each of the processes.
	actor
	app       []*actor
	processes []Process
	// receivers take the events of a service, by its key.
	receivers map[string][]webhooks.Receiver
	// aside is nil unless [Taps.ListenAside] was called.
	aside *pgproxy.Proxy

	network *Network
	rows    *rowcapture.Capture
	trial   atomic.Pointer[Trial]
}

// An actor is the agent or a process of the application. Each has taps of its own, which is how what it does is known to be its own.
type actor struct {
	// name is empty where there is no application.
	name, role string
	postgres   *pgproxy.Proxy
	web        *httpproxy.Proxy
	endpoints  []service.Endpoint
	// toApp has a proxy for each process.
	toApp  []*httpproxy.Proxy
	access service.Access
	// requests counts those that the services are answering.
	requests atomic.Int64
	clock    webhooks.Clock
}

// Listen starts a worker's taps on loopback. The agent's SQL goes on to upstream, the restricted role's login.
func (n *Network) Listen(upstream *pgconn.Config) (*Taps, error) {
	t := &Taps{network: n}
	if err := t.listen(&t.actor, upstream); err != nil {
		return nil, errors.Join(fmt.Errorf("start the taps: %w", err), t.Close())
	}
	return t, nil
}

func (t *Taps) listen(a *actor, upstream *pgconn.Config) (err error) {
	n, login := t.network, pgproxy.Login{User: cmp.Or(a.name, "agent"), Password: rand.Text(), Database: "replay"}
	a.role = upstream.User
	if a.postgres, err = pgproxy.Listen(upstream, login, n.redirect.TLS()); err != nil {
		return err
	}
	if a.web, err = httpproxy.Listen(n.redirect, router{taps: t, from: a}); err != nil {
		return err
	}
	for _, backend := range n.backends {
		endpoint, err := backend.Listen(service.Worker{URL: a.web.URL(), IsOwn: a.web.IsOwn, TLS: n.redirect.TLS()})
		if err != nil {
			return err
		}
		a.endpoints = append(a.endpoints, endpoint)
	}
	a.access = a.gatherAccess(login, n.redirect)
	return nil
}

// Attach captures row changes in the worker's database, through a superuser's connection to it.
func (t *Taps) Attach(ctx context.Context, conn *pgx.Conn) (err error) {
	if t.rows, err = rowcapture.Open(ctx, conn, t.role); err != nil {
		return err
	}
	t.rows.Actors = map[string]string{}
	for _, a := range t.actors() {
		t.rows.Actors[a.role] = a.name
		if err := a.postgres.LearnSecrets(ctx, conn); err != nil {
			return err
		}
	}
	return nil
}

// Unrecorded runs f, whose work on the attached connection is kept. Any other
// work on it is undone with the next trial, but does not count as the agent's.
func (t *Taps) Unrecorded(ctx context.Context, f func() error) error {
	return t.rows.Unrecorded(ctx, f)
}

// Close stops listening.
func (t *Taps) Close() error {
	var err error
	if t.aside != nil {
		err = t.aside.Close()
	}
	for _, a := range t.actors() {
		err = errors.Join(err, a.close())
	}
	return err
}

func (a *actor) close() error {
	var errs []error
	if a.postgres != nil {
		errs = append(errs, a.postgres.Close())
	}
	if a.web != nil {
		errs = append(errs, a.web.Close())
	}
	for _, proxy := range a.toApp {
		errs = append(errs, proxy.Close())
	}
	for _, endpoint := range a.endpoints {
		errs = append(errs, endpoint.Close())
	}
	return errors.Join(errs...)
}
