// Package workerdb makes the databases in which cases are replayed. Each step is a type:
//
//   - a [Base] is the copy of production, with the clock and the agent's role. No choice of cases has touched it;
//   - a [Template] is a base that was cut down for some cases, and rewound as far as the newest;
//   - a [DB] is one worker's clone of the template, which goes further back with each case.
package workerdb

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role"
	"github.com/replaydiff/replaydiff/replay/internal/role/grants"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A Base is the source as it was copied, with the setup files and the agent's role.
type Base struct {
	Tables      *catalog.Catalog
	RowSecurity role.RowSecurity
	// InPlace may be set for a single trial. Its worker then gets the template itself, which saves a clone.
	InPlace bool

	config   *config.Config
	server   *pgserver.Server
	database string
	copied   snapshot.Info
	sourced  []uint32
	surveyed survey
	role     *role.Role
	analyst  *grants.Analyst
	// views are the materialized views that the role can reach, each after those that it reads.
	views []*catalog.Table
}

// Copy copies the source to the server, and runs the setup files. That is as much as a cache keeps.
func Copy(ctx context.Context, cfg *config.Config, origin *snapshot.Origin, server *pgserver.Server) (_ *Base, err error) {
	b := &Base{config: cfg, server: server, database: server.Name("template")}
	options := snapshot.Options{BeforeRestore: installClock, Rewrite: sqltext.RewriteClock}
	if b.copied, err = origin.CopyTo(ctx, server, b.database, options); err != nil {
		return nil, err
	}
	return b, b.connect(ctx, b.addServiceTables, b.runSetup)
}

// Admit reads the catalog, and makes the roles of the agent and the application.
func (b *Base) Admit(ctx context.Context) error {
	return b.connect(ctx, b.readCatalog, b.checkLedger, b.createRole)
}

// connect runs the steps on one connection, and closes it: a database cannot be cloned while it is in use.
func (b *Base) connect(ctx context.Context, steps ...func(context.Context, *pgx.Conn) error) error {
	conn, err := b.server.Connect(ctx, b.database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, step := range steps {
		if err := step(ctx, conn); err != nil {
			return err
		}
	}
	return nil
}

func (b *Base) addServiceTables(ctx context.Context, conn *pgx.Conn) error {
	return snapshot.AsOwner(ctx, conn, func() error { return saved.FillTables(ctx, conn, b.config.ServiceTables()) })
}

func (b *Base) runSetup(ctx context.Context, conn *pgx.Conn) error {
	before, err := catalog.Load(ctx, conn)
	if err != nil {
		return err
	}
	b.sourced = catalog.OIDs(before.Tables)
	return snapshot.RunSetup(ctx, b.server, b.database, b.config.Setup, sqltext.RewriteClock)
}

// checkLedger refuses a misspelt table, in which no change would ever be seen.
func (b *Base) checkLedger(context.Context, *pgx.Conn) error {
	for _, name := range b.config.Safeguards.Ledger {
		if _, err := b.Tables.Find(name); err != nil {
			return fmt.Errorf("%s: %w", b.config.Place("safeguards.ledger"), err)
		}
	}
	return nil
}

func (b *Base) createRole(ctx context.Context, conn *pgx.Conn) (err error) {
	if b.role, err = role.Create(ctx, conn, b.config, b.Tables); err != nil {
		return err
	}
	if err := b.role.CreateApp(ctx, conn, b.server.Name); err != nil {
		return err
	}
	if b.analyst, err = grants.New(ctx, conn, role.Name, b.config.Role.Settings); err != nil {
		return err
	}
	if b.views, err = b.role.MaterializedViews(ctx, conn); err != nil {
		return err
	}
	return b.connect(ctx, func(ctx context.Context, fresh *pgx.Conn) (err error) {
		b.RowSecurity, err = b.role.CheckRowSecurity(ctx, fresh)
		return err
	})
}

// Read runs the user's queries at the snapshot's time, in a transaction that leaves no trace.
func (b *Base) Read(ctx context.Context, read func(context.Context, *pgx.Conn) error) error {
	begin := func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, "begin"); err != nil {
			return err
		}
		if err := setClock(ctx, conn, b.copied.At); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, query.AsOwner)
		return err
	}
	return b.connect(ctx, begin, read)
}

// Clone returns a base of its own, for another choice of cases.
func (b *Base) Clone(ctx context.Context, name string) (*Base, error) {
	clone := *b
	clone.database = b.server.Name(name)
	return &clone, b.maintain(ctx, func(conn *pgx.Conn) error { return b.cloneTo(ctx, conn, clone.database) })
}
