package snapshot

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// An archive is a dump that pg_restore reads. Its schema goes through us
// statement by statement, and its rows go straight to the server.
type archive struct {
	name         string
	path         string
	parallel     bool
	withSettings bool
}

const archiveRemedy = "If the dump is damaged or covers only part of a database, make it again"

func (a archive) restore(ctx context.Context, t *target) error {
	if err := a.createTables(ctx, t); err != nil {
		return err
	}
	return a.complete(ctx, t)
}

// createTables leaves them bare: with no index, constraint or trigger.
func (a archive) createTables(ctx context.Context, t *target) error {
	before := []string{"--section=pre-data"}
	if a.withSettings {
		before = append(before, "--create") // for its ALTER DATABASE statements
	}
	if err := a.restoreSchema(ctx, t, before...); err != nil {
		return err
	}
	if err := t.dropOutbound(ctx); err != nil {
		return err
	}
	return t.dropChecks(ctx)
}

func (a archive) complete(ctx context.Context, t *target) error {
	if err := a.restoreRows(ctx, t); err != nil {
		return err
	}
	return a.restoreSchema(ctx, t, "--section=post-data")
}

func (a archive) pgRestore(ctx context.Context, t *target, args ...string) ([]byte, error) {
	cmd := t.cluster.server.Tool(ctx, "pg_restore", append(args, "--", a.path)...)
	cmd.Env = append(cmd.Env, "PGUSER="+Owner, "PGPASSWORD="+t.cluster.password)
	out, err := output(ctx, cmd)
	if err != nil {
		return nil, usererr.New("%w", err).At(a.name).Fix("%s", archiveRemedy)
	}
	return out, nil
}

func (a archive) restoreSchema(ctx context.Context, t *target, args ...string) error {
	sql, err := a.pgRestore(ctx, t, append(args, "--file=-", "--no-tablespaces")...)
	if err != nil {
		return err
	}
	return t.run(ctx, script{name: a.name, text: bytes.NewReader(sql), byPgDump: true, generated: true, remedy: archiveRemedy})
}

func (a archive) restoreRows(ctx context.Context, t *target) error {
	contents, err := a.pgRestore(ctx, t, "--list")
	if err != nil {
		return err
	}
	if contents, err = t.wantedEntries(ctx, contents); err != nil {
		return err
	}
	if err := t.cluster.elevate(ctx, false); err != nil {
		return err
	}
	return withTempDir(t.cluster.server, func(dir string) error {
		list := filepath.Join(dir, "list")
		if err := os.WriteFile(list, contents, 0o600); err != nil {
			return err
		}
		args := []string{"--dbname", t.database, "--section=data", "--use-list", list, "--exit-on-error", "--no-owner", "--no-acl"}
		if a.parallel {
			args = append(args, "--jobs=2")
		}
		_, err := a.pgRestore(ctx, t, args...)
		return err
	})
}

// rowsEntry matches a line of pg_restore --list, which ends in schema, name and owner, all unquoted.
var rowsEntry = regexp.MustCompile(`^\d+; \d+ \d+ (?:TABLE DATA|SEQUENCE SET) (.*) \S*\n`)

// wantedEntries drops the rows of excluded tables, and of those that went with an extension.
func (t *target) wantedEntries(ctx context.Context, contents []byte) ([]byte, error) {
	excluded, err := t.exclusion.tables(ctx, t.admin)
	if err != nil {
		return nil, err
	}
	const relations = "select nspname || ' ' || relname from pg_class join pg_namespace n on n.oid = relnamespace where relkind in ('r', 'p', 'S')"
	present, err := collect(ctx, t.admin, pgx.RowTo[string], relations)
	if err != nil {
		return nil, err
	}
	takesRows := map[string]bool{}
	for _, name := range present {
		takesRows[name] = true
	}
	for _, table := range excluded {
		takesRows[table.Schema+" "+table.Name] = false
	}
	var wanted []byte
	for line := range bytes.Lines(contents) {
		if entry := rowsEntry.FindSubmatch(line); entry != nil {
			// A table that is missing for no known reason stays in the list, so that pg_restore complains of it.
			if takes, exists := takesRows[string(entry[1])]; !takes && (exists || len(t.omitted.extensions) > 0) {
				continue
			}
		}
		wanted = append(wanted, line...)
	}
	return wanted, nil
}

// output runs a program. Its error is what the program said.
func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimRight(string(exit.Stderr), ".\n"))
	}
	return out, err
}
