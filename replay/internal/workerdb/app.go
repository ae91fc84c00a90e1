package workerdb

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// AppLogin is that of one of the config's processes, by its index.
func (db *DB) AppLogin(process int) (*pgconn.Config, error) {
	login, err := db.template.server.Config(db.name)
	if err != nil {
		return nil, err
	}
	login.User, login.Password = db.appUser(process), db.password
	return &login.Config, nil
}

func (db *DB) appUser(process int) string { return fmt.Sprint(db.name, "_app_", process) }

// admitApp makes the processes' logins for a new clone, which has none of the template's rights on the database itself.
func (db *DB) admitApp(ctx context.Context, conn *pgx.Conn) error {
	for i, role := range db.template.role.App() {
		if err := db.template.createLogin(ctx, conn, db.appUser(i), db.password, role); err != nil {
			return err
		}
		if p := db.template.config.Processes[i]; !p.Role.HasGrants() {
			if _, err := conn.Exec(ctx, fmt.Sprintf("grant create on database %s to %s", db.name, role.Name())); err != nil {
				return fmt.Errorf("let %s create its schemas: %w", p.Key(), err)
			}
		}
	}
	return nil
}
