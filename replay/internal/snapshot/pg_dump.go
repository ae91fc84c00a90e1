package snapshot

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// dump has pg_dump write what the session sees, less the rows of some tables.
func (s *session) dump(ctx context.Context, t *target, dir string, without []*sourceTable) error {
	args := []string{
		"--file", dir, "--format=directory", "--compress=0", "--no-sync", "--encoding=UTF8",
		"--no-password", "--lock-wait-timeout=60000", "--no-subscriptions", "--no-publications",
	}
	unread, err := s.unread(ctx, t)
	if err != nil {
		return err
	}
	for _, pattern := range append(unread, patternsFor(without)...) {
		args = append(args, "--exclude-table-data="+pattern)
	}
	dump := s.dumpDirectly
	if s.connections() == 1 {
		dump = s.dumpThroughRelay
	}
	if err := dump(ctx, t, args); err != nil {
		return usererr.New("%w", err).At(urlKey).Fix("Check that pg_dump works with this login, or make a dump and name it with source.dump")
	}
	return nil
}

// patternsFor names many tables in few patterns, since pg_dump asks the source about each pattern.
func patternsFor(tables []*sourceTable) (patterns []string) {
	bySchema := map[string][]string{}
	for _, table := range tables {
		bySchema[table.Schema] = append(bySchema[table.Schema], quote(table.Name))
	}
	for schema, names := range bySchema {
		for some := range slices.Chunk(names, 50) {
			patterns = append(patterns, quote(schema)+".("+strings.Join(some, "|")+")")
		}
	}
	return patterns
}

// unread lists, quoted, the tables whose rows stay in the source. Those of an extension that is left out may be secrets.
func (l *live) unread(ctx context.Context, t *target) (names []string, err error) {
	for _, excluded := range l.excluded {
		names = append(names, quote(excluded.Schema, excluded.Name))
	}
	for _, extension := range l.extensions {
		why, err := t.cluster.leavesOut(ctx, extension.Name, l.skipped)
		if err != nil {
			return nil, err
		}
		if why != "" {
			names = append(names, extension.Tables...)
		}
	}
	for _, table := range l.withheld {
		if !slices.Contains(names, table.Quoted) {
			names = append(names, table.Quoted)
			t.warn("the login cannot read all of %s, of the extension %s, so it was copied without rows", table.Name, table.Extension)
		}
	}
	return names, nil
}

func (s *session) dumpDirectly(ctx context.Context, t *target, args []string) error {
	cmd := t.cluster.server.Tool(ctx, "pg_dump", append(args, "--snapshot="+s.snapshot, "--dbname", s.address.named(s.name))...)
	cmd.Env = os.Environ() // the caller's PG variables are meant for the source
	if s.address.password != "" {
		cmd.Env = append(cmd.Env, "PGPASSWORD="+s.address.password)
	}
	cmd.WaitDelay = pollInterval
	_, err := output(ctx, cmd)
	return err
}

func (s *session) dumpThroughRelay(ctx context.Context, t *target, args []string) error {
	relay, err := openRelay(ctx, s.conn.PgConn())
	if err != nil {
		return err
	}
	cmd := t.cluster.server.Tool(ctx, "pg_dump", append(args, "--dbname", relay.address())...)
	cmd.Env = append(cmd.Env, "PGPASSWORD="+relay.password)
	_, err = output(ctx, cmd)
	if err = errors.Join(err, relay.close()); err != nil {
		_ = s.conn.PgConn().Conn().Close() // it may be in the middle of an answer
		return err
	}
	_, err = s.conn.Exec(ctx, query("session"))
	return err
}
