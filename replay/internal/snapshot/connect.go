package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	connectTimeout = 15 * time.Second
	// beginRead uses SET LOCAL, since behind a pooler a plain SET would reach the application's sessions.
	beginRead = `begin read only; set local statement_timeout = '60s'; set local lock_timeout = '10s';
		set local idle_in_transaction_session_timeout = '60s'; set local application_name = 'replaydiff'`
)

// Connect logs in to a source. Use the connection only through [Read].
func Connect(ctx context.Context, url string) (*pgx.Conn, error) { return ConnectWith(ctx, url, nil) }

// ConnectWith logs in with settings for the whole session, which is safe only where no pooler answers.
func ConnectWith(ctx context.Context, url string, settings map[string]string) (*pgx.Conn, error) {
	address, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	return address.connectWith(ctx, settings)
}

// Read runs queries on a source in a short read-only transaction, which leaves nothing in the session.
func Read(ctx context.Context, conn *pgx.Conn, read func() error) error {
	if _, err := conn.Exec(ctx, beginRead); err != nil {
		return err
	}
	err := read()
	_, rollbackErr := conn.Exec(ctx, "rollback")
	return cmp.Or(err, rollbackErr)
}

func (a address) connect(ctx context.Context) (*pgx.Conn, error) { return a.connectWith(ctx, nil) }

func (a address) connectWith(ctx context.Context, settings map[string]string) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig(a.public)
	if err != nil {
		return nil, usererr.Error{Place: urlKey, Cause: err, Remedy: "Correct the connection string"}
	}
	config.Password = cmp.Or(a.password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // leaves no prepared statement in a pooler
	if config.RuntimeParams["gssencmode"] == "require" {
		return nil, usererr.New("gssencmode=require is not supported").At(urlKey).Fix("Encrypt with sslmode=require, or use source.dump")
	}
	// pgx would send libpq's own options, such as keepalives, as settings. PGTZ would hide the source's time zone.
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return name != "options" })
	config.RuntimeParams["client_encoding"] = "UTF8"
	maps.Copy(config.RuntimeParams, settings)

	conn, err := pgx.ConnectConfig(ctx, config)
	if err == nil {
		return conn, nil
	}
	remedy := "Check the host, the port and sslmode, and that this machine may reach the server"
	switch serverError(err).Code {
	case invalidPassword:
		remedy = "Check the user and the password; in a URL, any of @ / : ? # % in them must be percent-encoded"
	case invalidAuthorization:
		remedy = "Check the user and sslmode, and that the server lets this machine log in (pg_hba.conf)"
	case undefinedDatabase:
		remedy = "Check the database's name"
	}
	return nil, usererr.Error{Place: urlKey, Cause: connectError{err}, Remedy: remedy}
}

type connectError struct{ error }

func (e connectError) Error() string { return withoutRepeats(e.error) }
func (e connectError) Unwrap() error { return e.error }

// withoutRepeats drops a line that is like the one before, since pgx tries each address with TLS and then without.
func withoutRepeats(err error) string {
	lines := slices.Compact(strings.Split(err.Error(), "\n\t"))
	if len(lines) == 2 { // a heading and one cause
		return strings.Join(lines, " ")
	}
	return strings.Join(lines, "\n\t")
}
