package provider

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const connectTimeout = 15 * time.Second

//go:embed sql/leftovers.sql
var leftoversSQL string

// It quotes nothing: in a malformed address there is no telling which part is the password.
var errMalformedURL = errors.New("postgres.url is not the address of one PostgreSQL server.\n" +
	"Write postgres://user:password@host:5432, with any of @ / : ? # % in the password percent-encoded")

// A scratch is a session with a cluster of the user's. Roles belong to the whole cluster and
// the source's must keep their names, so runs take turns. A turn ends with its session.
type scratch struct {
	login pgserver.Login
	conn  *pgx.Conn
}

func openScratch(ctx context.Context, address string) (*scratch, error) {
	login, err := parseLogin(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := login.Connect(ctx, "postgres")
	if err != nil {
		return nil, usererr.New("postgres.url: %w", err).Fix("Check the address, and that the login may connect to the database postgres")
	}
	const patient = `select set_config(name, '0', false) from pg_settings
		where name in ('idle_session_timeout', 'statement_timeout', 'lock_timeout', 'transaction_timeout')`
	if _, err := conn.Exec(ctx, patient); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return &scratch{login: login, conn: conn}, nil
}

// parseLogin wants the host in the address itself: PGHOST is meant for production.
func parseLogin(address string) (pgserver.Login, error) {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return pgserver.Login{}, errMalformedURL
	}
	options := u.Query()
	config, err := pgx.ParseConfig(address)
	if host := cmp.Or(options.Get("host"), u.Host); err != nil || host == "" || strings.Contains(host, ",") {
		return pgserver.Login{}, errMalformedURL
	}
	login := pgserver.Login{
		Host: config.Host, Port: int(config.Port), User: config.User, Password: config.Password, TLS: url.Values{"sslmode": {"prefer"}},
	}
	for _, name := range []string{"sslmode", "sslrootcert", "sslcert", "sslkey"} {
		if options.Has(name) {
			login.TLS.Set(name, options.Get(name))
		}
	}
	return login, nil
}

func (s *scratch) close() { _ = s.conn.Close(context.Background()) } // nothing is pending

// takeTurn reports false while another run has the server.
func (s *scratch) takeTurn(ctx context.Context) (taken bool, err error) {
	err = s.conn.QueryRow(ctx, "select pg_try_advisory_lock(hashtext('replaydiff_run'))").Scan(&taken)
	return taken, err
}

// sweep removes every database and role of ours. The caller has the turn, so no other run's are in use.
func (s *scratch) sweep(ctx context.Context) (removed []string, err error) {
	rows, _ := s.conn.Query(ctx, leftoversSQL, pgserver.RoleMark) // the rows carry the error
	leftovers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Thing, Drop string }])
	for _, leftover := range leftovers {
		if _, dropErr := s.conn.Exec(ctx, leftover.Drop); dropErr != nil {
			err = errors.Join(err, usererr.New("postgres.url: remove the %s: %w", leftover.Thing, dropErr).Fix("Mend that, and run replaydiff clean"))
		} else {
			removed = append(removed, leftover.Thing)
		}
	}
	return removed, err
}

// SweepServer removes what a killed run left on a scratch cluster, and lists it.
// While a run is alive there it does nothing: that run swept when it began.
func SweepServer(ctx context.Context, address string) ([]string, error) {
	s, err := openScratch(ctx, address)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if taken, err := s.takeTurn(ctx); !taken {
		return nil, err
	}
	return s.sweep(ctx)
}
