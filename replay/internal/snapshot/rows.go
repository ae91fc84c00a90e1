package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A RowsReader takes the rows of some tables of an older copy. Tables are spelled as in the config, and stand for their partitions.
type RowsReader interface {
	// Choose picks among the copy's tables. Each call starts the reading over.
	Choose(ctx context.Context, tables []string) ([]string, error)
	// Load gets rows in COPY's text format.
	Load(ctx context.Context, table string, columns []string, encoding string, data io.Reader) error
}

// DumpTime reads no more than a dump's header. The time is zero if that has none.
func DumpTime(path string) (time.Time, error) {
	d := &dump{path: path, headerOnly: true}
	err := d.explain(d.inspect())
	return d.created, err
}

// ReadRows takes rows from another source than the copy's. Where pg_dump wrote them as COPY data, nothing is restored.
func (u *Unmasked) ReadRows(ctx context.Context, from *Origin, to RowsReader) error {
	t := &target{cluster: u.target.cluster, admin: u.target.admin}
	var err error
	switch content := from.content.(type) {
	case *live:
		err = content.readRows(ctx, t, to)
	case *dump:
		err = content.readRows(ctx, t, to)
	}
	if !errors.Is(err, errNotCopyData) {
		return err
	}
	database := t.cluster.server.Name("backup")
	if _, err := from.copyTo(ctx, t.cluster, database, Options{}); err != nil {
		return err
	}
	scanner := newRowsScanner(to)
	err = stream(ctx, t.cluster.server.Tool(ctx, "pg_dump", "--dbname", database, "--encoding=UTF8", "--no-password"), scanner.scan)
	return errors.Join(scanner.finish(ctx, err), t.cluster.dropDatabase(ctx, database))
}

func (d *dump) readRows(ctx context.Context, t *target, to RowsReader) error {
	switch {
	case !d.byPgDump:
		return errNotCopyData
	case d.format != plainFormat:
		if err := d.check(ctx, t.cluster); err != nil {
			return err
		}
		return withTempDir(t.cluster.server, func(dir string) error {
			path := d.path
			if d.zipped {
				path = filepath.Join(dir, "dump")
				if err := unzip(d.path, path); err != nil {
					return fmt.Errorf("unpack it: %w", err)
				}
			}
			return readArchiveRows(ctx, t, path, to)
		})
	}
	file, err := openUnzipped(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	scanner := newRowsScanner(to)
	return scanner.finish(ctx, scanner.scan(ctx, file))
}

func readArchiveRows(ctx context.Context, t *target, path string, to RowsReader) error {
	scanner := newRowsScanner(to)
	read := func(args ...string) error {
		return stream(ctx, t.cluster.server.Tool(ctx, "pg_restore", append(args, "--file=-", "--", path)...), scanner.scan)
	}
	if err := read("--section=pre-data"); err != nil {
		return err
	}
	if err := scanner.choose(ctx); err != nil || len(scanner.chosen) == 0 {
		return err
	}
	args := []string{"--data-only"}
	for _, table := range scanner.holders() {
		args = append(args, "--table="+table.Name)
	}
	return scanner.finish(ctx, read(args...))
}

// readRows dumps the chosen tables with all the care that the source gets.
func (l *live) readRows(ctx context.Context, t *target, to RowsReader) error {
	if t.cluster.server.Major() < l.major {
		return l.check(ctx, t.cluster)
	}
	conn, err := l.address.connect(ctx)
	if err != nil {
		return err
	}
	type holder struct {
		Schema, Name, Root string
	}
	var holders []holder
	err = Read(ctx, conn, func() (err error) {
		holders, err = collect(ctx, conn, pgx.RowToStructByPos[holder], query("holders"))
		return err
	})
	if err := errors.Join(err, conn.Close(ctx)); err != nil {
		return err
	}
	var roots []string
	for _, h := range holders {
		roots = append(roots, h.Root)
	}
	chosen, err := to.Choose(ctx, slices.Compact(roots))
	if err != nil {
		return err
	}
	narrowed := *l
	narrowed.excluded = nil
	for _, h := range holders {
		if !slices.Contains(chosen, h.Root) {
			narrowed.excluded = append(narrowed.excluded, table{Schema: h.Schema, Name: h.Name})
		}
	}
	return withTempDir(t.cluster.server, func(dir string) error {
		if err := narrowed.read(ctx, t, func(ctx context.Context, s *session) error { return s.dump(ctx, t, dir, nil) }); err != nil {
			return err
		}
		return readArchiveRows(ctx, t, dir, to)
	})
}

// stream hands a program's output to read. If the program fails by itself, the error is what it said.
func stream(ctx context.Context, cmd *exec.Cmd, read func(context.Context, io.Reader) error) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readErr := read(ctx, out)
	_, _ = io.Copy(io.Discard, out) // so that it ends, and its failure is its own
	if err := cmd.Wait(); err != nil {
		said := cmp.Or(strings.TrimRight(stderr.String(), ".\n"), err.Error())
		return cmp.Or(ctx.Err(), error(usererr.New("%s", said).Fix("It seems damaged. Fetch it again, or leave it out")))
	}
	return readErr
}
