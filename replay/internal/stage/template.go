// Package stage puts each case back in its own past.
//
// A [Template] is the copy of production, with the clock, the agent's role and
// the capture triggers in it. Each worker has a [Stage], its own copy of the
// template, on which it opens one [Scene] after another, newest case first.
package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/stage/grants"
	"github.com/replaydiff/replaydiff/replay/internal/stage/history"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
	"github.com/replaydiff/replaydiff/replay/internal/stage/rewind"
)

// The server makes names of these, which on a shared one are the run's own.
const (
	templateDatabase = "template"
	stripeDatabase   = "stripe"
)

// A Template is the prepared copy, rewound as far as the newest case.
type Template struct {
	History     *history.History
	StripeRows  []StripeRows
	RowSecurity RowSecurity

	config  *config.Config
	server  *pgserver.Server
	copied  snapshot.Info
	tables  *catalog.Catalog
	role    *role
	analyst *grants.Analyst
	stripe  *tap.Stripe
	network *tap.Network
	rewind  *rewind.Plan
	cursor  rewind.Cursor
	leaks   *leakCheck
	// views are the materialized views that the role can reach, each after those that it reads.
	views []*catalog.Table
	// room is nil where the server's disk cannot be seen.
	room    *room
	copying turns
}

// Prepare copies the source to the server and readies it for the selected cases.
func Prepare(
	ctx context.Context, cfg *config.Config, origin *snapshot.Origin, server *pgserver.Server, cases history.Selection,
) (_ *Template, err error) {
	t := &Template{config: cfg, server: server}
	defer func() {
		if err != nil {
			err = errors.Join(err, t.Close())
		}
	}()
	options := snapshot.Options{BeforeRestore: installClock, Rewrite: sqltext.RewriteClock}
	if t.copied, err = origin.CopyTo(ctx, server, t.server.Name(templateDatabase), options); err != nil {
		return nil, err
	}
	if t.network, err = openNetwork(cfg); err != nil { // the copy has masked the stubs
		return nil, err
	}
	conn, err := server.Connect(ctx, t.server.Name(templateDatabase))
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx) // a database cannot be copied while it is in use

	if err := t.runSetup(ctx, conn); err != nil {
		return nil, err
	}
	if err := checkLedger(cfg, t.tables); err != nil {
		return nil, err
	}
	if t.role, err = createRole(ctx, conn, cfg, t.tables); err != nil {
		return nil, err
	}
	if t.RowSecurity, err = t.checkRowSecurity(ctx); err != nil {
		return nil, err
	}
	if t.analyst, err = grants.New(ctx, conn, agentRole, cfg.Role.Settings); err != nil {
		return nil, err
	}
	if t.views, err = t.role.materializedViews(ctx, conn); err != nil {
		return nil, err
	}
	if err := t.readHistory(ctx, conn, cases); err != nil {
		return nil, err
	}
	if t.leaks, err = planLeakCheck(ctx, conn, t.role, t.History); err != nil {
		return nil, err
	}
	if err := t.slim(ctx, conn); err != nil {
		return nil, err
	}
	if err := t.rewindToNewest(ctx, conn); err != nil {
		return nil, err
	}
	if err := tap.InstallCapture(ctx, conn); err != nil {
		return nil, err
	}
	if err := errors.Join(t.measure(ctx, conn), conn.Close(ctx)); err != nil {
		return nil, err
	}
	return t, t.rehearse(ctx)
}

// runSetup runs the setup files, and reads the catalog that results.
func (t *Template) runSetup(ctx context.Context, conn *pgx.Conn) error {
	source, err := catalog.Load(ctx, conn)
	if err != nil {
		return err
	}
	if err := snapshot.RunSetup(ctx, t.server, t.server.Name(templateDatabase), t.config.Setup, sqltext.RewriteClock); err != nil {
		return err
	}
	if t.tables, err = catalog.Load(ctx, conn); err != nil {
		return err
	}
	for _, table := range t.tables.Tables {
		table.Own = source.ByOID(table.OID) == nil || isImport(t.config, table) // neither has a past
		table.Emptied = slices.Contains(t.copied.Excluded, table.Name())
	}
	return nil
}

// readHistory runs the config's queries at the snapshot's time, in a transaction that leaves no trace.
func (t *Template) readHistory(ctx context.Context, conn *pgx.Conn, cases history.Selection) error {
	if err := t.openStripe(ctx, conn); err != nil {
		return err
	}
	tx, err := conn.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // if it fails, so does the connection's next use
	if err := setClock(ctx, conn, t.copied.At); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, query.AsOwner); err != nil {
		return err
	}
	if t.History, err = history.Read(ctx, conn, t.config, t.tables, cases); err != nil {
		return err
	}
	if err := t.loadStripe(ctx, conn); err != nil {
		return err
	}
	oldest := t.History.Cases[len(t.History.Cases)-1]
	if t.rewind, err = rewind.NewPlan(t.config, t.tables, oldest.At); err != nil {
		return err
	}
	return t.rewind.ReadChanges(ctx, conn)
}

func (t *Template) openStripe(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, "create database "+t.server.Name(stripeDatabase)+t.server.CopyStrategy()); err != nil {
		return fmt.Errorf("make a database for Stripe's objects: %w", err)
	}
	address, err := t.server.Config(t.server.Name(stripeDatabase))
	if err != nil {
		return err
	}
	t.stripe, err = tap.NewStripe(ctx, address)
	return err
}

// rewindToNewest does once the part of the rewind that every worker would need.
func (t *Template) rewindToNewest(ctx context.Context, conn *pgx.Conn) (err error) {
	newest := t.History.Cases[0]
	if err := t.rewind.Finish(ctx, conn, newest.Case); err != nil {
		return err
	}
	if t.cursor, err = t.rewind.Start(ctx, conn, newest.At); err != nil {
		return err
	}
	return t.warnOfLaterRows(ctx, conn)
}

// Describe fills in what the manifest says about the copy, the cases and how far they can be trusted.
func (t *Template) Describe(m *recorder.Manifest) {
	m.Role, m.Limits = t.describeRole(), recorder.Limits(t.config.Limits)
	m.SnapshotAt = t.copied.At
	for _, c := range t.History.Cases {
		m.Cases = append(m.Cases, c.ID)
	}
	m.Skipped = t.History.Skipped
	for _, table := range t.role.readable() {
		m.Coverage = append(m.Coverage, recorder.Coverage{Table: table.Name(), Rewind: t.rewind.Coverage(table), Setup: table.Own})
	}
	m.NotLeakChecked = t.leaks.unchecked
	m.Warnings = slices.Concat(m.Warnings, t.RowSecurity.Warnings, t.copied.Warnings, t.History.Warnings, t.rewind.Warnings)
}

// Close lets go of what the template holds outside the server.
func (t *Template) Close() error {
	if t.stripe != nil {
		t.stripe.Close()
	}
	var errs []error
	if t.network != nil {
		errs = append(errs, t.network.Close())
	}
	if t.rewind != nil {
		errs = append(errs, t.rewind.Close())
	}
	return errors.Join(errs...)
}
