// Package tap stands at an agent's wires: it starts the taps for a case and returns the recording.
//
// It is the plumbing between the wires and package replay, which is the way to use it.
package tap

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/rowcapture"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail"
)

// InstallCapture puts row capture into a database, and so into every copy of it.
func InstallCapture(ctx context.Context, conn *pgx.Conn) error { return rowcapture.Install(ctx, conn) }

// Taps are the wires of one worker. They keep their addresses from case to case.
type Taps struct {
	role      string
	login     pgproxy.Login
	stripeKey string

	postgres *pgproxy.Proxy
	rows     *rowcapture.Capture
	mail     *mail.Sink
	stripe   *Stripe
	network  *Network
	web      *httpproxy.Proxy
	// actionsFile is where the agent declares actions.
	actionsFile string

	trial atomic.Pointer[Trial]
}

// Start listens on loopback. The agent's SQL goes on to upstream, the restricted role's login.
func Start(upstream *pgconn.Config, stripe *Stripe, network *Network) (_ *Taps, err error) {
	t := &Taps{
		role:      upstream.User,
		login:     pgproxy.Login{User: "agent", Password: rand.Text(), Database: "replay"},
		stripeKey: "sk_test_" + rand.Text(),
		stripe:    stripe,
		network:   network,
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("start the taps: %w", err), t.Close())
		}
	}()
	if t.postgres, err = pgproxy.Listen(upstream, t.login, network.redirect.TLS()); err != nil {
		return nil, err
	}
	if t.mail, err = mail.Listen(network.redirect.TLS()); err != nil {
		return nil, err
	}
	if t.web, err = httpproxy.Listen(network.redirect, router{t}); err != nil {
		return nil, err
	}
	t.actionsFile, err = newActionsFile()
	return t, err
}

// Attach captures row changes in the worker's database, through a superuser's connection to it.
func (t *Taps) Attach(ctx context.Context, conn *pgx.Conn) (err error) {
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
	if t.mail != nil {
		errs = append(errs, t.mail.Close())
	}
	if t.web != nil {
		errs = append(errs, t.web.Close())
	}
	if t.actionsFile != "" {
		errs = append(errs, os.RemoveAll(t.actionsFile))
	}
	return errors.Join(errs...)
}
