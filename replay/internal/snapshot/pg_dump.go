package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// dump relies on pg_dump to read in one read-only snapshot, with row_security off.
func (l *live) dump(ctx context.Context, t *target, dir string) error {
	args := []string{
		"--file", dir, "--format=directory", "--compress=0", "--no-sync", "--encoding=UTF8",
		"--no-password", "--lock-wait-timeout=60000", "--no-subscriptions", "--no-publications",
	}
	unread, err := l.unread(ctx, t)
	if err != nil {
		return err
	}
	for _, name := range unread {
		args = append(args, "--exclude-table-data="+name)
	}
	session := "replaydiff-" + rand.Text()[:8] // its application_name
	dump := l.dumpDirectly
	if l.pooled {
		dump = l.dumpThroughPooler
	}
	run := func(ctx context.Context) error { return dump(ctx, t, session, args) }
	if err = l.address.yieldToLockWaiters(ctx, session, run, func(err error) { t.warn("%v", err) }); err == nil {
		return nil
	} else if errors.Is(err, errBlocking) {
		return usererr.New("%w", err).At("source.url").Fix("Run again when that has ended, or name a dump with source.dump")
	}
	return usererr.New("%w", err).At("source.url").Fix("Check that pg_dump works with this login, or make a dump and name it with source.dump")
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

func (l *live) dumpDirectly(ctx context.Context, t *target, session string, args []string) error {
	// Two jobs take three connections, and must leave some for the application.
	if l.freeConnections >= 8 {
		args = append(args, "--jobs=2")
	}
	cmd := t.cluster.server.Tool(ctx, "pg_dump", append(args, "--dbname", l.address.named(session))...)
	cmd.Env = os.Environ() // the caller's PG variables are meant for the source
	if l.address.password != "" {
		cmd.Env = append(cmd.Env, "PGPASSWORD="+l.address.password)
	}
	cmd.WaitDelay = pollInterval // its workers hold the pipes until they notice that it was killed
	_, err := output(ctx, cmd)
	return err
}

func (l *live) dumpThroughPooler(ctx context.Context, t *target, session string, args []string) error {
	relay, err := openRelay(ctx, l.address, session)
	if err != nil {
		return err
	}
	defer relay.close()
	cmd := t.cluster.server.Tool(ctx, "pg_dump", append(args, "--dbname", relay.address())...)
	cmd.Env = append(cmd.Env, "PGPASSWORD="+relay.password)
	_, err = output(ctx, cmd)
	return err
}
