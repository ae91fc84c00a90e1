package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A live source's rows go from its COPY straight into the copy's. pg_dump brings the schema, the sequences and the large objects.

// A sourceTable is one of the application's.
type sourceTable struct {
	OID          uint32
	Schema, Name string
	// SQL is its quoted name, and Root that of the table of which it is a partition, or its own.
	SQL, Root string
	HoldsRows bool
	// Hashed marks a partition by hash. An enum hashes differently in the copy, so its rows go in through the root.
	Hashed bool
	// Columns lists, quoted, those that are not generated.
	Columns string

	size      pgserver.Bytes
	filter    *filter
	unreached bool
}

func (s *sourceTable) String() string { return table{Schema: s.Schema, Name: s.Name}.String() }

func listTables(ctx context.Context, conn *pgx.Conn) ([]*sourceTable, error) {
	return collect(ctx, conn, pgx.RowToAddrOfStructByPos[sourceTable], query("tables"))
}

// copyTables creates the tables in the copy, and fills them.
func (s *session) copyTables(ctx context.Context, t *target, a archive) error {
	all, err := listTables(ctx, s.conn)
	if err != nil {
		return sourceError(err)
	}
	tables := slices.DeleteFunc(slices.Clone(all), func(table *sourceTable) bool {
		return !table.HoldsRows || slices.Contains(s.excludedOIDs(), table.OID)
	})
	if s.major < 11 { // its catalogs lack what tells which tables are reached
		t.needs = nil
	}
	if err := t.chooseRows(ctx, s.conn, all); err != nil {
		return sourceError(err)
	}
	tables = slices.DeleteFunc(tables, func(table *sourceTable) bool { return table.unreached && t.learner == nil })
	if err := s.lock(ctx, tables); err != nil {
		return sourceError(err)
	}
	if disk, known := t.cluster.server.Disk(); known {
		if err := checkDiskSpace(leastSize(tables), disk); err != nil {
			return err
		}
	}
	if err := s.dump(ctx, t, a.path, all); err != nil {
		return err
	}
	if err := a.createTables(ctx, t); err != nil {
		return err
	}
	if tables, err = t.created(ctx, tables); err != nil {
		return err
	}
	return s.stream(ctx, t, tables)
}

// lock keeps TRUNCATE and the like away, after which even our snapshot would see no rows.
func (s *session) lock(ctx context.Context, tables []*sourceTable) error {
	var names []string
	for _, table := range tables {
		names = append(names, "only "+table.SQL)
	}
	if len(names) == 0 {
		return nil
	}
	if _, err := s.conn.Exec(ctx, "lock table "+strings.Join(names, ", ")+" in access share mode"); err != nil {
		return err
	}
	return measure(ctx, s.conn, tables)
}

func measure(ctx context.Context, conn *pgx.Conn, tables []*sourceTable) error {
	oids := []uint32{}
	for _, table := range tables {
		oids = append(oids, table.OID)
	}
	const sql = "select pg_total_relation_size(oid) from unnest($1::oid[]) with ordinality as t (oid, position) order by position"
	sizes, err := collect(ctx, conn, pgx.RowTo[pgserver.Bytes], sql, oids)
	for i, size := range sizes {
		tables[i].size = size
	}
	return err
}

// leastSize counts only the tables that are copied whole.
func leastSize(tables []*sourceTable) (size pgserver.Bytes) {
	for _, table := range tables {
		if table.filter == nil && !table.unreached {
			size += table.size
		}
	}
	return size
}

// created drops the tables that went with an extension. One that is missing for no known reason stays, to fail.
func (t *target) created(ctx context.Context, tables []*sourceTable) ([]*sourceTable, error) {
	if len(t.omitted.extensions) == 0 {
		return tables, nil
	}
	present, err := listTables(ctx, t.admin)
	return slices.DeleteFunc(tables, func(table *sourceTable) bool {
		return !slices.ContainsFunc(present, func(p *sourceTable) bool { return p.String() == table.String() })
	}), err
}

// stream copies the largest tables first, so that two connections end at about the same time.
func (s *session) stream(ctx context.Context, t *target, tables []*sourceTable) error {
	if err := t.cluster.elevate(ctx, false); err != nil {
		return err
	}
	queue := make(chan *sourceTable, len(tables))
	for _, table := range slices.SortedStableFunc(slices.Values(tables), func(a, b *sourceTable) int { return cmp.Compare(b.size, a.size) }) {
		if !table.unreached {
			queue <- table
		}
	}
	close(queue)
	group, ctx := errgroup.WithContext(ctx)
	const worthAConnection = 8 << 20
	if s.connections() > 1 && leastSize(tables) > worthAConnection {
		group.Go(func() error {
			second, err := s.address.connect(ctx)
			if err != nil {
				slog.DebugContext(ctx, "copying with one connection", "error", err)
				return nil
			}
			defer second.Close(ctx)
			if err := s.begin(ctx, second); err != nil {
				return sourceError(err)
			}
			return t.drain(ctx, second, queue)
		})
	}
	group.Go(func() error {
		if err := t.learnLeftOut(ctx, s.conn, tables); err != nil {
			return err
		}
		return t.drain(ctx, s.conn, queue)
	})
	return group.Wait()
}

func (t *target) drain(ctx context.Context, from *pgx.Conn, queue <-chan *sourceTable) error {
	to, err := t.cluster.connectAsOwner(ctx, t.database, false)
	if err != nil {
		return err
	}
	defer to.Close(ctx)
	if _, err := to.Exec(ctx, "set client_encoding = 'UTF8'; set xmloption = content; set array_nulls = on"); err != nil {
		return err
	}
	for table := range queue {
		slog.DebugContext(ctx, "copying a table", "table", table.String(), "size", table.size)
		if err := t.copyRows(ctx, from, to, table); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) copyRows(ctx context.Context, from, to *pgx.Conn, table *sourceTable) error {
	out, in := table.statements()
	if table.filter == nil {
		return table.explain(pipeRows(ctx, from, to, out, in))
	}
	if err := t.beforeCondition(ctx, from, table); err != nil {
		return table.explain(err)
	}
	if err := pipeRows(ctx, from, to, out, in); err != nil {
		return table.explain(err)
	}
	_, err := from.Exec(ctx, query("session"))
	return err
}

// statements returns the source's COPY and the copy's.
func (s *sourceTable) statements() (out, in string) {
	columns := ""
	if s.Columns != "" {
		columns = "(" + s.Columns + ")"
	}
	out = fmt.Sprintf("copy %s %s to stdout", s.SQL, columns)
	if s.filter != nil {
		out = fmt.Sprintf("copy (select %s %s) to stdout", s.Columns, s.filter.from(s))
	}
	if s.Hashed {
		return out, fmt.Sprintf("copy %s %s from stdin", s.Root, columns)
	}
	// Rows that follow a TRUNCATE in its transaction skip the log. Frozen, they are not written again by their first reader.
	return out, fmt.Sprintf("truncate only %s; copy %[1]s %s from stdin (freeze)", s.SQL, columns)
}

// A loadError is the copy's refusal, where other errors are the source's.
type loadError struct{ error }

func (e loadError) Unwrap() error { return e.error }

func pipeRows(ctx context.Context, from, to *pgx.Conn, out, in string) error {
	reader, writer := io.Pipe()
	read := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, 64<<10)
		_, err := from.PgConn().CopyTo(ctx, buffered, out)
		if err == nil {
			err = buffered.Flush()
		}
		writer.CloseWithError(err)
		read <- err
	}()
	_, loadErr := to.PgConn().CopyFrom(ctx, reader, in)
	_ = reader.Close() // never fails
	if err := <-read; loadErr == nil || err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return loadError{loadErr}
}

func (s *sourceTable) explain(err error) error {
	switch _, inCopy := errors.AsType[loadError](err); {
	case err == nil:
		return nil
	case inCopy:
		return usererr.New("the copy does not take the rows of %s: %w", s, err).Fix("Check the free disk, or list the table under source.exclude")
	case s.filter != nil && serverError(err).Code != "":
		return s.filter.explain(s, err)
	}
	return usererr.New("read %s: %w", s, err).At(urlKey).Fix("Run again, or make a dump and name it with source.dump")
}
