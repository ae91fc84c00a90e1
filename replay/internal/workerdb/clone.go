package workerdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role"
)

// maintain runs f in another database than those that it clones or drops.
func (b *Base) maintain(ctx context.Context, f func(*pgx.Conn) error) error {
	conn, err := b.server.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return f(conn)
}

func (b *Base) cloneTo(ctx context.Context, conn *pgx.Conn, name string) error {
	var err error
	if b.InPlace {
		err = b.handOver(ctx, conn, name)
	} else {
		err = b.server.CopyDatabase(ctx, conn, name, b.database)
	}
	if err != nil {
		return fmt.Errorf("copy the database for a worker: %w", err)
	}
	if err := alter(ctx, conn, "database "+name, b.copied.Settings); err != nil {
		return fmt.Errorf("carry over the source's settings: %w", err)
	}
	return nil
}

func drop(ctx context.Context, conn *pgx.Conn, database string) error {
	if _, err := conn.Exec(ctx, "drop database if exists "+database+" with (force)"); err != nil {
		return fmt.Errorf("drop the copy %s: %w", database, err)
	}
	return nil
}

// createLogin replaces any role of that name, whose settings would otherwise outlive its database.
func (b *Base) createLogin(ctx context.Context, conn *pgx.Conn, name, password string, of *role.Role) error {
	for _, statement := range []string{
		"drop role if exists " + name,
		pgserver.CreateRole(name, fmt.Sprintf("login%s password '%s' in role %s", of.Attributes(), password, of.Name())),
		// With this, current_user is the same on every worker.
		fmt.Sprintf("alter role %s set role = %s", name, of.Name()),
		// Or else a scan of a large table begins where an earlier case's scan stopped.
		fmt.Sprintf("alter role %s set synchronize_seqscans = off", name),
	} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("make a worker's login: %w", err)
		}
	}
	settings, place := of.Settings()
	err := alter(ctx, conn, "role "+name, settings)
	if refusal := query.Refusal(err); refusal != nil {
		return usererr.New("%s", refusal.Message).At(place).Fix("Use a name and a value that ALTER ROLE … SET takes")
	}
	return err
}

// alter stores settings by way of the session, since set_config takes any value, lists too, as a parameter.
func alter(ctx context.Context, conn *pgx.Conn, target string, settings map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, "select set_config($1, $2, true)", name, settings[name]); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, fmt.Sprintf("alter %s set %s from current", target, catalog.Quote(name)))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
