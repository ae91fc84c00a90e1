package stage

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
)

// clone makes a worker's database and its login role, both called name, and replaces any that it had.
// A role's settings would outlive the database, so the role is made anew too.
func (t *Template) clone(ctx context.Context, worker int, name, password string) error {
	conn, err := t.server.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range []string{
		"drop database if exists " + name + " with (force)",
		"drop role if exists " + name,
		pgserver.CreateRole(name, fmt.Sprintf("login%s password '%s' in role %s", t.role.attributes(), password, agentRole)),
		// With this, current_user is the same on every worker.
		fmt.Sprintf("alter role %s set role = %s", name, agentRole),
	} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("copy the database for a worker: %w", err)
		}
	}
	t.copying.take(worker)
	err = t.server.CopyDatabase(ctx, conn, name, t.server.Name(templateDatabase))
	t.copying.pass()
	if err != nil {
		return fmt.Errorf("copy the database for a worker: %w", err)
	}
	if err := alter(ctx, conn, "database "+name, t.copied.Settings); err != nil {
		return fmt.Errorf("carry over the source's settings: %w", err)
	}
	err = alter(ctx, conn, "role "+name, t.config.Role.Settings)
	if refusal := query.Refusal(err); refusal != nil {
		return fmt.Errorf("%s: %s.\nUse a name and a value that ALTER ROLE … SET takes", t.config.Place("role.settings"), refusal.Message)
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
