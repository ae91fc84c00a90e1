package workerdb

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

var (
	//go:embed scrub.sql
	scrubSQL string
	//go:embed compact.sql
	compactSQL string
)

// Kept is what a base knows beyond its database, before [Base.Admit].
type Kept struct {
	Copied snapshot.Info `json:"copied"`
	// Sourced are the tables that were there before the setup files ran.
	Sourced []uint32 `json:"sourced"`
	Survey  survey   `json:"survey"`
}

// Keep rewrites the tables whose dead rows may hold what is not to be stored, and returns what [Reopen] needs.
// Those are the catalogs, which had the source's foreign logins and unmasked statistics, and with masks all others too.
func (b *Base) Keep(ctx context.Context) (Kept, error) {
	err := b.connect(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		var tables string
		if err := conn.QueryRow(ctx, scrubSQL, len(b.config.Mask) > 0).Scan(&tables); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, "vacuum full "+tables)
		return err
	})
	if err != nil {
		return Kept{}, fmt.Errorf("cache: clear the copy of its dead rows: %w", err)
	}
	surveyed, err := b.survey(ctx)
	return Kept{Copied: b.copied, Sourced: b.sourced, Survey: surveyed}, err
}

// Compact drops the dead rows of the smaller among some tables, as [Base.Keep] does. Whether a table is kept
// in key order goes by its size, which must not depend on the cache.
func (b *Base) Compact(ctx context.Context, tables []uint32) error {
	if len(tables) == 0 {
		return nil
	}
	return b.connect(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		var small *string
		if err := conn.QueryRow(ctx, compactSQL, tables).Scan(&small); err != nil || small == nil {
			return err
		}
		if _, err := conn.Exec(ctx, "vacuum full "+*small); query.Refusal(err) == nil { // a refusal costs only the order of rows
			return err
		}
		return nil
	})
}

// Reopen is [Copy] for a server that has the database already.
func Reopen(cfg *config.Config, server *pgserver.Server, kept Kept) *Base {
	return &Base{config: cfg, server: server, database: server.Name("template"), copied: kept.Copied, sourced: kept.Sourced, surveyed: kept.Survey}
}

// Lacks names a table whose rows a config needs and that was kept without them, if there is one. With nil it needs all.
func (b *Base) Lacks(ctx context.Context, needs *reach.Uses) (table string, err error) {
	if len(b.copied.Unreached) == 0 {
		return "", nil
	}
	err = b.connect(ctx, b.readCatalog, func(ctx context.Context, conn *pgx.Conn) (err error) {
		var unreachable []string
		if needs != nil {
			unreachable, err = reach.Unreachable(ctx, conn, *needs)
		}
		table = b.firstUncopied(unreachable)
		return err
	})
	return table, err
}

func (b *Base) readCatalog(ctx context.Context, conn *pgx.Conn) (err error) {
	if b.Tables, err = catalog.Load(ctx, conn); err != nil {
		return err
	}
	for _, table := range b.Tables.Tables {
		table.Own = !slices.Contains(b.sourced, table.OID) || role.IsImport(b.config, table) // neither has a past
		for i, column := range table.Columns {
			table.Columns[i].Newest = b.surveyed.Newest[table.OID][column.Name]
		}
		table.Emptied = slices.Contains(b.copied.Excluded, table.Name()) || slices.Contains(b.copied.Unreached, table.Name())
		table.Partial = slices.Contains(b.copied.Partial, table.Name())
	}
	return nil
}

// handOver gives the base's own database the name, the owner, the rights and the settings that a clone would have.
func (b *Base) handOver(ctx context.Context, conn *pgx.Conn, name string) error {
	_, err := conn.Exec(ctx, fmt.Sprintf(`alter database %s rename to %s; alter database %[2]s owner to current_user;
		alter database %[2]s reset all; update pg_database set datacl = null where datname = '%[2]s'`, b.database, name))
	return err
}
