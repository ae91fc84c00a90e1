package rewind

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
)

// ErrHistory means that the history, or the SQL that rewinds it, does not allow a faithful replay.
var ErrHistory = errors.New("the rows cannot be rewound")

const (
	triggersOff = "set local session_replication_role = replica"
	batchSize   = 1000
)

// A Cursor is how far one database has been rewound. A copy of the database gets a copy of it.
type Cursor struct {
	plan   *Plan
	offset int64
	// stuck is the change that could not be taken back. No older moment can be reached.
	stuck error
	// noting is set where the plan may learn of the trail's gaps.
	noting bool
}

// Start rewinds a database that is as it was copied, and returns its cursor.
func (p *Plan) Start(ctx context.Context, conn *pgx.Conn, at time.Time) (Cursor, error) {
	c := Cursor{plan: p, noting: true}
	err := c.Back(ctx, conn, at)
	c.noting = false // workers share the plan, and only read it
	return c, err
}

// Back rewinds the database for good, to a moment no later than the one before.
func (c *Cursor) Back(ctx context.Context, conn *pgx.Conn, at time.Time) error {
	for more := true; more && c.stuck == nil; {
		entries, next, err := c.plan.spool.read(c.offset, at, batchSize)
		if err != nil {
			return err
		}
		more = len(entries) == batchSize
		batch := new(pgx.Batch)
		batch.Queue(triggersOff)
		for _, e := range entries {
			c.queueUndo(batch, e)
		}
		if !more {
			c.plan.queueTrims(batch, at, false)
		}
		if err := conn.SendBatch(ctx, batch).Close(); errors.Is(err, ErrHistory) {
			c.stuck = err
		} else if err != nil {
			return fmt.Errorf("rewind the rows: %w", err)
		}
		c.offset = next
	}
	return c.stuck
}

func (c *Cursor) queueUndo(batch *pgx.Batch, e entry) {
	u := c.plan.undos[e.Undo]
	if u.op == deleted {
		// A newer row, which only rewind.created knows of, may hold a unique value of the one that comes back.
		for _, t := range c.plan.trims {
			if t.table == u.table && !t.perCase {
				batch.Queue(t.sql, e.At)
			}
		}
	}
	arguments := make([]any, len(e.Parameters))
	for i, parameter := range e.Parameters {
		arguments[i] = parameter
	}
	batch.Queue(u.sql, arguments...).Fn = func(results pgx.BatchResults) error {
		tag, err := results.Exec()
		if err == nil && tag.RowsAffected() == 0 && c.noting {
			c.plan.noteMissed(e)
		}
		if err = u.check(e, tag, err); err != nil && c.noting {
			c.plan.doubt(u.table)
		}
		return err
	}
}

func (u undo) check(e entry, tag pgconn.CommandTag, err error) error {
	var cause string
	if refusal := query.Refusal(err); refusal != nil {
		cause = refusal.Message + ".\nCorrect what rewind.changes returns for it, or replay only newer cases"
	} else if err == nil && tag.RowsAffected() > 1 {
		cause = fmt.Sprintf("its key matches %d rows.\nLet rewind.changes return a unique key", tag.RowsAffected())
	} else {
		return err
	}
	return fmt.Errorf("%w past the %s on %s at %s: %s", ErrHistory, u.op, u.table.Name(), e.At.UTC().Format(time.RFC3339), cause)
}

func (p *Plan) queueTrims(batch *pgx.Batch, at time.Time, perCase bool) {
	for _, t := range p.trims {
		if t.perCase == perCase {
			batch.Queue(t.sql, at)
		}
	}
}

// ForCase does the part of the rewind that the caller undoes after the case.
func (p *Plan) ForCase(ctx context.Context, conn *pgx.Conn, c recorder.Case) error {
	batch := new(pgx.Batch)
	batch.Queue(triggersOff)
	p.queueTrims(batch, c.At, true)
	if len(p.statements) == 0 {
		return conn.SendBatch(ctx, batch).Close()
	}
	batch.Queue(query.AsOwner)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		for _, s := range p.statements {
			if _, err := tx.Exec(ctx, s.sql, s.arguments(c)...); query.Refusal(err) != nil {
				return fmt.Errorf("%w: %w", ErrHistory, query.Failed(s.place, "", err))
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}
