package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// reservedRoles have the same names in every run, so that current_user does too.
var reservedRoles = []string{"replaydiff_owner", "replaydiff_agent"}

// borrowServer changes nothing until the cluster is known to be fit, and not the source's.
func borrowServer(ctx context.Context, r Request) (*pgserver.Server, error) {
	s, err := openScratch(ctx, r.URL)
	if err != nil {
		return nil, err
	}
	major, err := s.inspect(ctx, r.CheckCluster)
	if err == nil {
		err = s.awaitTurn(ctx, r.Progress)
	}
	var folder *lease.Lease
	if err == nil {
		folder, err = lease.New("server")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	parts := pgserver.Parts{Major: major, Tools: hostTools(ctx, r, major), Dir: folder.Dir}
	parts.Stop = func() error { return errors.Join(s.giveBack(), folder.Remove()) }
	if parts.Login, parts.Shared, err = s.moveIn(ctx); err != nil {
		return nil, errors.Join(err, parts.Stop())
	}
	return pgserver.Adopt(parts), nil
}

func (s *scratch) inspect(ctx context.Context, checkCluster func(int64) error) (major int, err error) {
	var superuser, standby bool
	var identifier int64
	const facts = `select current_setting('server_version_num')::int / 10000, current_setting('is_superuser')::bool,
		pg_is_in_recovery(), system_identifier from pg_control_system()`
	if err := s.conn.QueryRow(ctx, facts).Scan(&major, &superuser, &standby, &identifier); err != nil {
		return 0, usererr.New("postgres.url: read the cluster's identifier: %w", err).Fix("Log in as a superuser")
	}
	switch err := checkCluster(identifier); {
	case err != nil:
		return 0, err
	case !superuser:
		return 0, fmt.Errorf("postgres.url: the login %s is no superuser, and only one can rewind the copy's clock and record its changes.\n"+
			"Log in as a superuser; CREATEDB with CREATEROLE, or a managed service's admin role, is not enough", s.login.User)
	case standby:
		return 0, usererr.New("postgres.url: the server is a standby, which cannot be written to").Fix("Name a scratch cluster")
	case major < oldestMajor:
		return 0, usererr.New("postgres.url: the server is PostgreSQL %d", major).Fix("Name one of version %d or newer", oldestMajor)
	}
	return major, nil
}

func (s *scratch) awaitTurn(ctx context.Context, progress func(string)) error {
	if taken, err := s.takeTurn(ctx); taken || err != nil {
		return err
	}
	progress("Waiting for another run to finish with the server in postgres.url")
	for {
		if err := pause(ctx); err != nil {
			return err
		}
		if taken, err := s.takeTurn(ctx); taken || err != nil {
			return err
		}
	}
}

// moveIn makes a superuser for the run. Whatever database it creates is thereby known to be ours.
func (s *scratch) moveIn(ctx context.Context) (login pgserver.Login, shared *pgserver.Shared, err error) {
	if _, err := s.sweep(ctx); err != nil {
		return login, nil, err
	}
	shared = &pgserver.Shared{Run: strings.ToLower(rand.Text()[:8])}
	if err := s.conn.QueryRow(ctx, "select array_agg(rolname::text) from pg_roles where rolname !~ '^pg_'").Scan(&shared.Roles); err != nil {
		return login, nil, err
	}
	for _, name := range reservedRoles {
		if slices.Contains(shared.Roles, name) {
			return login, nil, usererr.New("postgres.url: the server has a role %s that replaydiff did not make", name).
				Fix("Rename it, or use another cluster")
		}
	}
	login = s.login
	login.User, login.Password = "replaydiff_"+shared.Run+"_admin", rand.Text()
	if _, err := s.conn.Exec(ctx, pgserver.CreateRole(login.User, "superuser login password '"+login.Password+"'")); err != nil {
		return login, nil, fmt.Errorf("postgres.url: create the run's login: %w", err)
	}
	conn, err := login.Connect(ctx, "postgres")
	if err != nil {
		return login, nil, usererr.New("postgres.url: %w", err).
			Fix("Let new roles log in to new databases with a password from this machine (pg_hba.conf)")
	}
	return login, shared, conn.Close(ctx)
}

// giveBack removes what the run made. If the session was lost, so was the turn, and another run may have it.
func (s *scratch) giveBack() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	defer s.close()
	if s.conn.Ping(ctx) != nil {
		_, err := SweepServer(ctx, s.login.URL("postgres"))
		return err
	}
	_, err := s.sweep(ctx)
	return err
}

// hostTools must read the source and write what the server takes. A plain dump needs none, so a lack shows on first use.
func hostTools(ctx context.Context, r Request, major int) pgserver.Tools {
	if install, found := pgserver.FindTools(ctx, r.Bin, r.Major, major); found {
		return install.Tool
	}
	return func(ctx context.Context, name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Err = fmt.Errorf("found no %s for PostgreSQL %d; install its client programs, or name their folder with postgres.bin", name, major)
		return cmd
	}
}
