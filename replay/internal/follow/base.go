package follow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// copyBase copies the published tables as the slot's snapshot has them. It gives way to any session that waits for its locks.
func (s *session) copyBase(ctx context.Context, segment *recorded.Writer, snapshotName string) error {
	base, name, began := recorded.Base{}, s.slot+"_copy", time.Now()
	err := snapshot.YieldToLockWaiters(ctx, s.Source.URL, name, func(ctx context.Context) error {
		conn, release, err := connect(ctx, s.Source.URL, name, false)
		if err != nil {
			return err
		}
		defer release()
		if base.At, err = s.enterSnapshot(ctx, conn, snapshotName); err != nil {
			return err
		}
		s.say("Copying %s.", text.Count(len(s.tables), "published table"))
		if err := s.lock(ctx, conn); err != nil {
			return err
		}
		for _, t := range s.tables {
			base.Tables = append(base.Tables, t.Table)
			if err := segment.WriteCopy(t.Table, func(w io.Writer) error {
				_, err := conn.PgConn().CopyTo(ctx, counter{w, &s.copiedBytes}, t.copySQL())
				return err
			}); err != nil {
				return fmt.Errorf("copy %s: %w", t, err)
			}
		}
		_, err = conn.Exec(ctx, "commit")
		return err
	})
	s.copyTime.Store(int64(time.Since(began)))
	if err == nil {
		err = segment.FinishBase(base)
	}
	if err == nil {
		close(s.copied)
	}
	return err
}

func (s *session) enterSnapshot(ctx context.Context, conn *pgx.Conn, name string) (at time.Time, err error) {
	begin := "begin isolation level repeatable read read only; set transaction snapshot '" + strings.ReplaceAll(name, "'", "''") + "'"
	if _, err := conn.Exec(ctx, begin); err != nil {
		return at, err
	}
	if err := conn.QueryRow(ctx, "select now()").Scan(&at); err != nil {
		return at, err
	}
	if s.tables, err = s.server.readTables(ctx, conn, false); err != nil {
		return at, err
	}
	s.upTo.Store(at.UnixMicro())
	s.probes.looked = at
	close(s.snapped)
	return at.UTC(), nil
}

// lock keeps the tables as they are until the copy ends, and makes sure that they still were.
func (s *session) lock(ctx context.Context, conn *pgx.Conn) error {
	var names []string
	var parts []uint32
	for _, t := range s.tables {
		names, parts = append(names, t.from()), append(parts, t.Parts...)
	}
	if _, err := conn.Exec(ctx, "lock table "+strings.Join(names, ", ")+" in access share mode"); err != nil {
		return fmt.Errorf("lock the tables for the copy: %w", err)
	}
	var moved bool
	if err := conn.QueryRow(ctx, query("moved.sql"), parts).Scan(&moved); err != nil || !moved {
		return err
	}
	return errors.New("a table was rewritten just as the copy began")
}

// from covers a table's partitions, and not the tables that inherit from it.
func (t table) from() string {
	if t.Partitioned {
		return t.SQL()
	}
	return "only " + t.SQL()
}

func (t table) copySQL() string {
	columns := []string{"tableoid"}
	for _, column := range t.Columns {
		columns = append(columns, catalog.Quote(column.Name))
	}
	return fmt.Sprintf("copy (select %s from %s) to stdout", strings.Join(columns, ", "), t.from())
}

type counter struct {
	io.Writer
	total *atomic.Int64
}

func (c counter) Write(data []byte) (int, error) {
	c.total.Add(int64(len(data)))
	return c.Writer.Write(data)
}
