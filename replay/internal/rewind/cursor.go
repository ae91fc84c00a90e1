package rewind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// ErrHistory means that the history, or the SQL that rewinds it, does not allow a faithful replay.
var ErrHistory = errors.New("the rows cannot be rewound")

var errAmbiguousKey = usererr.New("its key matches several rows").Fix("Let rewind.changes return a unique key")

const batchSize = 1000

// A Cursor is how far one database has been rewound. A copy of the database gets a copy of it.
type Cursor struct {
	plan   *Plan
	offset int64
	// gaps holds the rows that are not as they were, since a change to them could not be taken back.
	gaps map[rowID]gap
	// noting is set where the plan may learn of flaws in the trail.
	noting bool
}

// A step is an entry with the statement that takes it back, and what came of that.
type step struct {
	entry
	undo
	found, changedNothing bool
}

// Start rewinds a database that is as it was copied, and returns its cursor.
func (p *Plan) Start(ctx context.Context, conn *pgx.Conn, at time.Time) (Cursor, error) {
	c := Cursor{plan: p, gaps: map[rowID]gap{}, noting: true}
	err := c.Back(ctx, conn, at)
	c.noting = false // workers share the plan, and only read it
	return c, err
}

// Back rewinds the database for good, to a moment no later than the one before.
func (c *Cursor) Back(ctx context.Context, conn *pgx.Conn, at time.Time) error {
	c.gaps = maps.Clone(c.gaps) // it is shared with the cursor that this one was copied from
	for more := true; more; {
		entries, next, err := c.plan.spool.read(c.offset, at, batchSize)
		if err != nil {
			return err
		}
		if err := c.takeBack(ctx, conn, c.plan.steps(entries)); err != nil {
			return fmt.Errorf("rewind the rows: %w", err)
		}
		c.offset, more = next, len(entries) == batchSize
	}
	if err := conn.SendBatch(ctx, c.plan.trimBatch(at, false)).Close(); err != nil {
		return fmt.Errorf("hide the newer rows: %w", err)
	}
	return nil
}

func (p *Plan) steps(entries []entry) (steps []*step) {
	for _, e := range entries {
		if s := (&step{entry: e, undo: p.undos[e.Undo]}); !e.Kept && !slices.Contains(p.skipped, s.table) {
			steps = append(steps, s)
		}
	}
	return steps
}

// takeBack tries the steps together, and halves them until it has found each one that is refused.
func (c *Cursor) takeBack(ctx context.Context, conn *pgx.Conn, steps []*step) error {
	if len(steps) == 0 {
		return nil
	}
	suspensions, err := writeOldRows(ctx, conn, func(tx pgx.Tx) error {
		batch := new(pgx.Batch)
		for _, s := range steps {
			c.queue(batch, s)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
	refusal := query.Refusal(err)
	switch {
	case err == nil:
		c.noteCommitted(steps, suspensions)
		return nil
	case refusal == nil && !errors.Is(err, errAmbiguousKey):
		return err
	case len(steps) > 1:
		if err := c.takeBack(ctx, conn, steps[:len(steps)/2]); err != nil {
			return err
		}
		return c.takeBack(ctx, conn, steps[len(steps)/2:])
	case refusal == nil:
		c.addGap(steps[0], err.Error())
		return nil
	}
	if narrowed, err := c.dropInvalidValues(ctx, conn, steps[0]); err != nil {
		return err
	} else if narrowed {
		return c.takeBack(ctx, conn, steps)
	}
	c.addGap(steps[0], refusal.Message+".\nCorrect what rewind.changes returns for it, or leave it out")
	return nil
}

func (c *Cursor) queue(batch *pgx.Batch, s *step) {
	if s.sql == "" {
		return
	}
	if s.op == deleted {
		// A newer row, which only rewind.created knows of, may hold a unique value of the one that comes back.
		for _, t := range c.plan.trims {
			if t.table == s.table && !t.perCase {
				batch.Queue(t.sql, s.At)
			}
		}
	}
	if s.sameSQL != "" && c.noting {
		batch.Queue(s.sameSQL, s.Key, s.Old).QueryRow(func(row pgx.Row) error { return row.Scan(&s.changedNothing) })
	}
	arguments := map[op][]any{inserted: {s.Key}, updated: {s.Key, s.Old}, deleted: {s.Old}}[s.op]
	batch.Queue(s.sql, arguments...).Exec(func(tag pgconn.CommandTag) error {
		if s.found = tag.RowsAffected() > 0; tag.RowsAffected() > 1 {
			return errAmbiguousKey
		}
		return nil
	})
}

// noteCommitted notes what came of steps that are committed.
func (c *Cursor) noteCommitted(steps []*step, suspensions []suspension) {
	for _, s := range steps {
		if s.Unreadable != "" {
			c.addGap(s, s.Unreadable)
		} else if s.op == inserted || s.whole && s.found {
			delete(c.gaps, s.id())
		}
		if c.noting {
			c.plan.noteStep(s)
		}
	}
	for _, s := range suspensions {
		if c.noting {
			c.plan.warn("rewind.changes: old rows break %s. They are put back all the same, and it holds for what the agent writes.", s.Name)
		}
	}
}

func (p *Plan) trimBatch(at time.Time, perCase bool) *pgx.Batch {
	batch := new(pgx.Batch)
	batch.Queue(triggersOff)
	for _, t := range p.trims {
		if t.perCase == perCase {
			batch.Queue(t.sql, at)
		}
	}
	return batch
}

// ForCase does the part of the rewind that the caller undoes after the case.
// The error is an [ErrHistory] if the agent could see a row that is not as it was.
func (c *Cursor) ForCase(ctx context.Context, conn *pgx.Conn, replayed recorder.Case) error {
	if err := c.plan.checkKnown(replayed.At); err != nil {
		return err
	}
	if err := conn.SendBatch(ctx, c.plan.trimBatch(replayed.At, true)).Close(); err != nil {
		return err
	}
	if err := c.plan.resetAnswers(ctx, conn, replayed); err != nil {
		return err
	}
	if err := c.plan.runStatements(ctx, conn, replayed); err != nil {
		return err
	}
	return c.checkGaps(ctx, conn)
}
