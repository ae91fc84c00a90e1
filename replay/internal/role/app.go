package role

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

//go:embed app.sql
var appSchemasSQL string

// CreateApp makes the roles of the application's processes. Those for which the config lists no grants share one,
// so that each can use what another creates. It has the rights of every table's owner, as a backend that runs its own migrations has.
func (r *Role) CreateApp(ctx context.Context, conn *pgx.Conn, name func(purpose string) string) error {
	made := map[string]bool{}
	for i, p := range r.config.Processes {
		process := newRole(name(fmt.Sprint("app_", i)), p.Key()+".role", p.Role, r.config, r.tables)
		if !p.Role.HasGrants() {
			process.name = name("app")
			process.allowAll()
		}
		if !made[process.name] {
			if err := process.create(ctx, conn); err != nil {
				return fmt.Errorf("create the role of %s: %w", p.Key(), err)
			}
		}
		made[process.name], r.app = true, append(r.app, process)
		if err := process.join(ctx, conn); err != nil {
			return err
		}
		if err := process.grantAll(ctx, conn); err != nil {
			return err
		}
	}
	return nil
}

func (r *Role) create(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, pgserver.CreateRole(r.name, "nologin"+r.Attributes())); err != nil || r.section.HasGrants() {
		return err
	}
	if _, err := conn.Exec(ctx, "grant "+snapshot.Owner+" to "+r.name); err != nil {
		return err
	}
	_, err := execEach(ctx, conn, appSchemasSQL, r.name)
	return err
}

// allowAll notes what an owner's rights cover.
func (r *Role) allowAll() {
	r.section.BypassRLS = true
	for _, table := range r.tables.Tables {
		if IsImport(r.config, table) {
			continue
		}
		r.noteRead(table, nil)
		for _, privilege := range []string{"select", "insert", "update", "delete"} {
			r.granted[privilege] = append(r.granted[privilege], table)
		}
	}
}

// App has the role of each process, in the config's order.
func (r *Role) App() []*Role { return r.app }

// Name is the role's in Postgres.
func (r *Role) Name() string { return r.name }

// Settings are for each of the role's logins.
func (r *Role) Settings() (map[string]string, config.Place) {
	return r.section.Settings, r.config.Place(r.key + ".settings")
}
