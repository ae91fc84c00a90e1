package pgserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Install gives the programs of a server that is a child of ours. Only such a server's files can be kept.
func (s *Server) Install() (_ Install, ours bool) { return s.install, s.process != nil }

// PrepareToKeep comes before anything is written to a server that will get [Server.Shutdown].
// It stops what would store values of its own accord: statistics, and the reuse of the log's old files.
func (s *Server) PrepareToKeep(ctx context.Context) error {
	return s.exec(ctx, "alter system set autovacuum = off", "alter system set wal_recycle = off", "select pg_reload_conf()")
}

// Shutdown ends the server cleanly, with an empty log, and returns its data folder. That lasts until [Server.Stop].
func (s *Server) Shutdown(ctx context.Context) (dataDir string, err error) {
	if err := s.exec(ctx, "alter system reset all", "select pg_switch_wal()", "checkpoint"); err != nil {
		return "", err
	}
	p := s.process
	text, err := os.ReadFile(filepath.Join(p.dataDir(), "postmaster.pid"))
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(first)
	if err != nil || pid <= 1 {
		return "", fmt.Errorf("postmaster.pid names no process: %q", first)
	}
	if err := syscall.Kill(pid, syscall.SIGINT); err != nil {
		return "", err
	}
	select {
	case <-p.exited:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if p.failure != nil {
		return "", fmt.Errorf("the server did not shut down cleanly: %w\n%s", p.failure, p.log())
	}
	// With its counts of new rows gone, autovacuum leaves the tables alone.
	counts, err := filepath.Glob(filepath.Join(p.dataDir(), "pg_stat", "*"))
	for _, path := range counts {
		err = errors.Join(err, os.Remove(path))
	}
	return p.dataDir(), err
}

func (s *Server) exec(ctx context.Context, statements ...string) error {
	conn, err := s.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, sql := range statements {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

// Resume starts a server on a copy of the folder from [Server.Shutdown], under a new password. [Server.Stop] leaves that
// copy where it is, in no fit state to be resumed again.
func Resume(ctx context.Context, install Install, dataDir string) (*Server, error) {
	s := Adopt(Parts{Login: Login{Host: "127.0.0.1", User: Superuser, Password: rand.Text()}, Major: install.Major, Tools: install.Tool})
	setUp := func(ctx context.Context, install Install) error {
		if err := s.process.borrow(dataDir); err != nil {
			return err
		}
		return s.setPassword(ctx, install)
	}
	// Pages that stay in memory until the server is stopped are never written, and so need not be put back.
	if err := s.launch(ctx, install, setUp, []string{"bgwriter_lru_maxpages=0", "wal_init_zero=off"}); err != nil {
		return nil, fmt.Errorf("start the PostgreSQL %d server in %s: %w", install.Major, dataDir, err)
	}
	return s, nil
}

// Died reports whether a child of ours has ended before [Server.Stop]. Some of its processes may then live on.
func (s *Server) Died() bool {
	select {
	case <-s.process.exited:
		return true
	default:
		return false
	}
}

// setPassword works in single-user mode, which asks for none.
func (s *Server) setPassword(ctx context.Context, install Install) error {
	args := []string{"--single", "-D", s.process.dataPath()}
	for _, setting := range slices.Concat(Settings, []string{"exit_on_error=on", "password_encryption=scram-sha-256", "shared_buffers=1MB"}) {
		args = append(args, "-c", setting)
	}
	cmd := s.process.command(ctx, filepath.Join(install.Bin, "postgres"), append(args, "postgres")...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf("alter role %s password '%s'\n", Superuser, s.parts.Password))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("set the password: %w%s\n%s", err, s.process.accessHint(), out)
	}
	return nil
}

// borrow has the server work in a data folder that is not ours to remove.
func (p *process) borrow(dataDir string) (err error) {
	if p.borrowed, err = os.Open(dataDir); err != nil || p.account == nil {
		return err
	}
	return filepath.WalkDir(dataDir, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, p.own(path)) })
}

// dataPath is the data folder as the server names it. Under root its account may not pass the private folders
// above a borrowed one, so it is handed that folder open.
func (p *process) dataPath() string {
	if p.borrowed != nil && p.account != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/4"
	}
	return p.dataDir()
}
