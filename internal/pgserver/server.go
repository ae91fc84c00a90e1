// Package pgserver runs a throwaway PostgreSQL server.
package pgserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// superuser has a name that no role of a source is likely to have.
const superuser = "replaydiff_admin"

// A Server listens on loopback and takes only logins with a password.
type Server struct {
	install  Install
	port     int
	password string
	process  *process
}

// Start makes a new cluster in a private temporary folder and starts it.
// The caller must call Stop.
func Start(ctx context.Context, install Install) (*Server, error) {
	s := &Server{install: install, password: rand.Text()}
	if err := s.launch(ctx); err != nil {
		return nil, fmt.Errorf("start the throwaway PostgreSQL %d server from %s: %w", install.Major, install.Bin, err)
	}
	return s, nil
}

// Stop ends the server and removes all its data.
func (s *Server) Stop() error { return s.process.stop() }

// Major is the server's major version.
func (s *Server) Major() int { return s.install.Major }

// URL is the superuser's address for a database, password included.
func (s *Server) URL(database string) string {
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, s.password),
		Host:     net.JoinHostPort("127.0.0.1", strconv.Itoa(s.port)),
		Path:     "/" + database,
		RawQuery: "sslmode=disable",
	}
	return address.String()
}

// Config is the superuser's connection to a database. The caller's PGOPTIONS,
// PGTZ and the like are meant for production, and do not reach it.
func (s *Server) Config(database string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(s.URL(database) + "&target_session_attrs=any&channel_binding=disable")
	if err != nil {
		return nil, err
	}
	config.RuntimeParams = map[string]string{"application_name": "replaydiff", "client_encoding": "UTF8"}
	return config, nil
}

// Connect logs in to a database as the superuser.
func (s *Server) Connect(ctx context.Context, database string) (*pgx.Conn, error) {
	config, err := s.Config(database)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

// Tool prepares one of PostgreSQL's client programs, such as pg_restore. Its
// environment logs it in to this server, so no password is among its arguments.
func (s *Server) Tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.install.Bin, name), args...)
	cmd.Env = append(withoutPGVariables(os.Environ()),
		"PGHOST=127.0.0.1", "PGPORT="+strconv.Itoa(s.port), "PGUSER="+superuser, "PGPASSWORD="+s.password)
	return cmd
}

func withoutPGVariables(environ []string) []string {
	var kept []string
	for _, variable := range environ {
		if !strings.HasPrefix(variable, "PG") {
			kept = append(kept, variable)
		}
	}
	return kept
}

// TempDir makes a private folder that goes with the server's own, even when we
// are killed. It may hold files, but no further folders.
func (s *Server) TempDir() (string, error) {
	dir, err := os.MkdirTemp(s.process.dir, "tmp-")
	if err != nil {
		return "", err
	}
	return dir, s.process.own(dir)
}
