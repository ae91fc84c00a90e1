package settle

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

const (
	queryCanceled = "57014"
	maxQuoted     = 1000
)

// Counts names each of settle.sql and settle.command that does not count 0, or gives no answer within a limit.
// Now is the time on the case's clock. The database's connection is used only within turn.
func (w *Watch) Counts(ctx context.Context, now time.Time, limit time.Duration, turn func(func() error) error) (pending []string, err error) {
	for _, q := range w.Section().SQL {
		var count int64
		err := turn(func() (err error) {
			count, err = w.countRows(ctx, q, limit)
			return err
		})
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == queryCanceled {
			return append(pending, q.Place.Path+", which gave no answer"), nil
		} else if err != nil {
			return nil, err
		}
		if count != 0 {
			pending = append(pending, fmt.Sprintf("%s, which counts %d", q.Place.Path, count))
		}
	}
	if w.command == nil || len(pending) > 0 {
		return pending, nil
	}
	return w.runCommand(ctx, now, limit)
}

func (w *Watch) countRows(ctx context.Context, q config.Query, limit time.Duration) (int64, error) {
	sql := query.Clean(q.SQL)
	var counts []*int64
	var batch pgx.Batch
	batch.Queue("select set_config('transaction_read_only', 'on', true), set_config('statement_timeout', $1, true)", fmt.Sprint(limit.Milliseconds()))
	var unreadable error
	batch.Queue(sql).Query(func(rows pgx.Rows) error {
		counts, unreadable = pgx.CollectRows(rows, pgx.RowTo[*int64])
		return nil
	})
	err := errors.Join(w.db.Conn().SendBatch(ctx, &batch).Close(), unreadable)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case ctx.Err() != nil, refused && refusal.Code == queryCanceled, w.db.Conn().IsClosed():
		return 0, errors.Join(ctx.Err(), err)
	case refused:
		return 0, query.Failed(q.Place, sql, err)
	case err != nil || len(counts) != 1:
		return 0, usererr.New("the query does not return one whole number").At(q.Place).
			Fix("Have it count the work that is left, as in: select count(*) from outbox where sent_at is null")
	case counts[0] == nil: // the sum of no rows
		return 0, nil
	}
	return *counts[0], nil
}

func (w *Watch) runCommand(ctx context.Context, now time.Time, limit time.Duration) ([]string, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	output, err := w.command.Run(limited, w.wires, now)
	count, counted := sum(output)
	failure := "printed no count"
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return []string{"settle.command, which gave no answer"}, nil
	case err != nil:
		failure = fmt.Sprintf("failed (%v)", err)
	case counted && count == 0:
		return nil, nil
	case counted:
		return []string{fmt.Sprint("settle.command, which counts ", count)}, nil
	}
	last := strings.ToValidUTF8(output[max(len(output)-maxQuoted, 0):], "")
	return nil, usererr.New("the command %s. Its output was %q", failure, text.Printable(strings.TrimSpace(last))).At(w.cfg.Place("settle.command")).
		Fix("Have it print how much work is left, as a number on a line of its own, and exit with status 0")
}

// sum adds up the lines that hold only a count, so that a warning beside them does no harm.
func sum(output string) (total uint64, counted bool) {
	for line := range strings.Lines(output) {
		if count, err := strconv.ParseUint(strings.TrimSpace(line), 10, 32); err == nil {
			total, counted = total+count, true
		}
	}
	return total, counted
}
