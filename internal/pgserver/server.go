// Package pgserver runs a throwaway PostgreSQL server.
package pgserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Superuser is the first role of our own clusters. No role of a source is likely to have its name.
const Superuser = "replaydiff_admin"

// Parts are what a provider supplies.
type Parts struct {
	Login
	Major int
	Tools Tools
	// Dir is a private folder that Stop removes.
	Dir  string
	Stop func() error
	// Shared is set if the server is the user's, and outlives the run.
	Shared *Shared
}

// A Server is where the copy lives.
type Server struct {
	parts   Parts
	process *process // nil unless it is a child of ours
	install Install
}

// Adopt makes a Server of one that a provider has started or borrowed.
func Adopt(parts Parts) *Server { return &Server{parts: parts} }

// Start makes a new cluster in a private temporary folder and starts it. It listens
// on loopback and takes only logins with a password. The settings overrule [Settings]. The caller must call Stop.
func Start(ctx context.Context, install Install, settings ...string) (*Server, error) {
	login := Login{Host: "127.0.0.1", User: Superuser, Password: rand.Text()}
	s := Adopt(Parts{Login: login, Major: install.Major, Tools: install.Tool})
	if err := s.launch(ctx, install, s.initdb, settings); err != nil {
		return nil, fmt.Errorf("start the throwaway PostgreSQL %d server from %s: %w", install.Major, install.Bin, err)
	}
	return s, nil
}

// Stop removes all that the run put on the server, and ends it if it is ours.
func (s *Server) Stop() error { return s.parts.Stop() }

// Major is the server's major version.
func (s *Server) Major() int { return s.parts.Major }

// URL is the superuser's address for a database, password included.
func (s *Server) URL(database string) string { return s.parts.URL(database) }

// Config is the superuser's connection to a database.
func (s *Server) Config(database string) (*pgx.ConnConfig, error) { return s.parts.Config(database) }

// Connect logs in to a database as the superuser.
func (s *Server) Connect(ctx context.Context, database string) (*pgx.Conn, error) {
	return s.parts.Connect(ctx, database)
}

// Tool prepares one of PostgreSQL's client programs, such as pg_restore. Its
// environment logs it in to this server, so no password is among its arguments.
// Paths must be absolute, as the program may run in a container.
func (s *Server) Tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd, l := s.parts.Tools(ctx, name, args...), s.parts.Login
	cmd.Env = append(withoutPGVariables(os.Environ()),
		"PGHOST="+l.Host, "PGPORT="+strconv.Itoa(l.Port), "PGUSER="+l.User, "PGPASSWORD="+l.Password)
	for option := range l.TLS {
		cmd.Env = append(cmd.Env, "PG"+strings.ToUpper(option)+"="+l.TLS.Get(option))
	}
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
	dir, err := os.MkdirTemp(s.parts.Dir, "tmp-")
	if err != nil || s.process == nil {
		return dir, err
	}
	return dir, s.process.own(dir)
}
