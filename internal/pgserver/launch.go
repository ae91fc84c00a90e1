package pgserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// Settings trade durability, which a throwaway server has no use for, for speed.
var Settings = []string{
	"listen_addresses=127.0.0.1",
	"unix_socket_directories=",
	"fsync=off",
	"synchronous_commit=off",
	"full_page_writes=off",
	"wal_level=minimal",
	"max_wal_senders=0",
	"max_logical_replication_workers=0", // so no subscription can ever run
	"max_connections=500",
	"max_locks_per_transaction=256",
	"maintenance_work_mem=256MB",
	"jit=off",
	"lc_messages=C",
	"log_min_error_statement=panic", // statements hold customer data
}

const (
	startTimeout = 2 * time.Minute
	portAttempts = 3
)

// launch starts the server, once setUp has seen to its data folder.
func (s *Server) launch(ctx context.Context, install Install, setUp func(context.Context, Install) error, settings []string) (err error) {
	s.install = install
	if s.process, err = newProcess(); err != nil {
		return err
	}
	s.parts.Dir, s.parts.Stop = s.process.dir, s.process.stop
	defer func() {
		if err != nil {
			err = errors.Join(err, s.process.stop())
		}
	}()
	if install, err = s.process.reach(install); err != nil {
		return err
	}
	if err := setUp(ctx, install); err != nil {
		return err
	}
	// Another program can take the port between our choosing it and the server's binding it.
	for range portAttempts {
		if err = s.listen(ctx, install, settings); !errors.Is(err, errExited) {
			break
		}
	}
	return err
}

func (s *Server) initdb(ctx context.Context, install Install) error {
	passwordFile := filepath.Join(s.process.dir, "password")
	if err := s.process.writeFile(passwordFile, s.parts.Password); err != nil {
		return err
	}
	cmd := s.process.command(ctx, filepath.Join(install.Bin, "initdb"),
		"--pgdata", s.process.dataDir(), "--username", Superuser, "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", defaultLocale(), "--no-sync")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w%s\n%s", err, s.process.accessHint(), out)
	}
	return os.Remove(passwordFile)
}

// defaultLocale knows the case of letters beyond ASCII, which "C" does not.
func defaultLocale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

func (s *Server) listen(ctx context.Context, install Install, settings []string) (err error) {
	if s.parts.Port, err = freePort(ctx); err != nil {
		return err
	}
	args := []string{"-D", s.process.dataPath(), "-p", strconv.Itoa(s.parts.Port)}
	for _, setting := range slices.Concat(Settings, settings) {
		args = append(args, "-c", setting)
	}
	if err := s.process.start(filepath.Join(install.Bin, "postgres"), args...); err != nil {
		return err
	}
	return s.awaitReady(ctx)
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := s.Connect(ctx, "postgres")
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.process.exited:
			return fmt.Errorf("%w:\n%s", errExited, s.process.log())
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
