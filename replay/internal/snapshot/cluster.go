package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// Owner is the role that restores, and that owns the database. Afterwards it is
// no superuser and cannot log in (use SET ROLE), but it bypasses row security,
// reads and writes all data and has the rights of every owner in the source.
const Owner = "replaydiff_owner"

const cleanupTimeout = 30 * time.Second

// A cluster is the throwaway server while we have the Owner role to ourselves.
type cluster struct {
	server   *pgserver.Server
	admin    *pgx.Conn
	password string // Owner's
	elevated bool
	// stubs tells, for each role seen so far, whether it is one of the server's real superusers.
	stubs map[string]bool
	// superusers are the stubs of roles that are superusers in the source.
	superusers []string
}

func openCluster(ctx context.Context, server *pgserver.Server) (*cluster, error) {
	admin, err := server.Connect(ctx, "postgres")
	if err != nil {
		return nil, err
	}
	c := &cluster{server: server, admin: admin, password: rand.Text(), stubs: map[string]bool{}}
	_, err = admin.Exec(ctx, fmt.Sprintf(query("owner"), pgserver.CreateRole(Owner, "bypassrls")))
	if err == nil {
		err = c.exec(ctx, "alter role %s nosuperuser login password '%s'", Owner, c.password)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create the role %s: %w", Owner, err), admin.Close(ctx))
	}
	return c, nil
}

func (c *cluster) exec(ctx context.Context, format string, args ...any) error {
	_, err := c.admin.Exec(ctx, fmt.Sprintf(format, args...))
	return err
}

// cleanUp runs a statement even after Ctrl-C, which may have closed our connection.
func (c *cluster) cleanUp(ctx context.Context, sql string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if c.admin.IsClosed() {
		admin, err := c.server.Connect(ctx, "postgres")
		if err != nil {
			return err
		}
		c.admin = admin
	}
	_, err := c.admin.Exec(ctx, sql)
	return err
}

func (c *cluster) close(ctx context.Context) error {
	err := c.cleanUp(ctx, "alter role "+Owner+" nosuperuser nologin password null")
	_ = c.admin.Close(ctx) // gives up the lock on Owner either way
	return err
}

func (c *cluster) dropDatabase(ctx context.Context, database string) error {
	return c.cleanUp(ctx, "drop database "+quote(database)+" with (force)")
}

// elevate makes Owner a superuser, or an ordinary role again. Open sessions follow.
func (c *cluster) elevate(ctx context.Context, on bool) error {
	if c.elevated == on {
		return nil
	}
	c.elevated = on
	if on {
		return c.exec(ctx, "alter role %s superuser", Owner)
	}
	return c.exec(ctx, "alter role %s nosuperuser", Owner)
}

func (c *cluster) connectAsOwner(ctx context.Context, database string, superuser bool) (*pgx.Conn, error) {
	if err := c.elevate(ctx, superuser); err != nil {
		return nil, err
	}
	config, err := c.server.Config(database)
	if err != nil {
		return nil, err
	}
	config.User, config.Password = Owner, c.password
	return pgx.ConnectConfig(ctx, config)
}

func quote(name ...string) string { return pgx.Identifier(name).Sanitize() }

// serverError returns the server's error within err, or an empty one.
func serverError(err error) *pgconn.PgError {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr
	}
	return &pgconn.PgError{}
}

// The SQLSTATEs that we act on.
const (
	protocolViolation     = "08P01"
	foreignKeyViolation   = "23503"
	checkViolation        = "23514"
	datatypeMismatch      = "42804"
	wrongObjectType       = "42809"
	queryCanceled         = "57014"
	lockNotAvailable      = "55P03"
	invalidAuthorization  = "28000"
	invalidPassword       = "28P01"
	invalidGrant          = "0LP01"
	undefinedDatabase     = "3D000"
	undefinedSchema       = "3F000"
	insufficientPrivilege = "42501"
	undefinedObject       = "42704"
	undefinedFunction     = "42883"
	undefinedTable        = "42P01"
	duplicateSchema       = "42P06"
)
