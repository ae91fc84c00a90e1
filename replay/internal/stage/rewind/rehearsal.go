package rewind

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pending reports whether the audit trail holds changes that the cursor has not taken back.
func (c Cursor) Pending() (bool, error) {
	entries, _, err := c.plan.spool.read(c.offset, c.plan.oldest, 1)
	return len(entries) > 0, err
}

// Rehearse takes a spare copy of the cursor's database back to the oldest case,
// so that the plan's warnings cover all that the workers will meet.
func (c Cursor) Rehearse(ctx context.Context, conn *pgx.Conn) error {
	c.noting = true
	err := c.Back(ctx, conn, c.plan.oldest)
	if errors.Is(err, ErrHistory) {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		c.plan.warn("rewind.changes: %s Older cases are invalid.", cause)
		return nil
	}
	for _, table := range c.plan.watched {
		if err == nil {
			err = c.plan.lookForLaterRows(ctx, conn, table, []time.Time{c.plan.oldest})
		}
	}
	return err
}

// noteMissed warns once for each table, of the newest change, which bounds the cases that are affected.
func (p *Plan) noteMissed(e entry) {
	u := p.undos[e.Undo]
	if slices.Contains(p.incomplete, u.table) {
		return
	}
	p.incomplete = append(p.incomplete, u.table)
	p.doubt(u.table)
	p.warn("rewind.changes: the %s on %s at %s finds no row with its key, so older cases may not see that table as it was. "+
		"Check that key holds the row's values after the change, and that deletes are audited too.",
		u.op, u.table.Name(), e.At.UTC().Format(time.RFC3339))
}
