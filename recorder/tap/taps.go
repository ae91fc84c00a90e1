// Package tap records an agent: it starts the proxies and the services for a case, and returns the recording.
//
// It is public only because package replay, which is the way to use it, must import it.
package tap

import (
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
)

// InstallCapture puts row capture into a database, and so into every copy of it.
func InstallCapture(ctx context.Context, conn *pgx.Conn) error { return rowcapture.Install(ctx, conn) }

// Taps are the wires of one worker. They keep their addresses from case to case.
type Taps struct {
	role      string
	network   *Network
	postgres  *pgproxy.Proxy
	rows      *rowcapture.Capture
	web       *httpproxy.Proxy
	endpoints []service.Endpoint
	access    service.Access

	trial atomic.Pointer[Trial]
}

// Listen starts a worker's taps on loopback. The agent's SQL goes on to upstream, the restricted role's login.
func (n *Network) Listen(upstream *pgconn.Config) (_ *Taps, err error) {
	t := &Taps{role: upstream.User, network: n}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("start the taps: %w", err), t.Close())
		}
	}()
	login := pgproxy.Login{User: "agent", Password: rand.Text(), Database: "replay"}
	if t.postgres, err = pgproxy.Listen(upstream, login, n.redirect.TLS()); err != nil {
		return nil, err
	}
	if t.web, err = httpproxy.Listen(n.redirect, router{t}); err != nil {
		return nil, err
	}
	for _, backend := range n.backends {
		endpoint, err := backend.Listen(service.Worker{URL: t.web.URL(), IsOwn: t.web.IsOwn, TLS: n.redirect.TLS()})
		if err != nil {
			return nil, err
		}
		t.endpoints = append(t.endpoints, endpoint)
	}
	t.access = t.gatherAccess(login)
	return t, nil
}

// Attach captures row changes in the worker's database, through a superuser's connection to it.
func (t *Taps) Attach(ctx context.Context, conn *pgx.Conn) (err error) {
	if err := t.postgres.LearnSecrets(ctx, conn); err != nil {
		return err
	}
	t.rows, err = rowcapture.Open(ctx, conn, t.role)
	return err
}

// Unrecorded runs f, whose work on the attached connection is kept. Any other
// work on it is undone with the next trial, but does not count as the agent's.
func (t *Taps) Unrecorded(ctx context.Context, f func() error) error {
	return t.rows.Unrecorded(ctx, f)
}

// Close stops listening.
func (t *Taps) Close() error {
	var errs []error
	if t.postgres != nil {
		errs = append(errs, t.postgres.Close())
	}
	if t.web != nil {
		errs = append(errs, t.web.Close())
	}
	for _, endpoint := range t.endpoints {
		errs = append(errs, endpoint.Close())
	}
	return errors.Join(errs...)
}
