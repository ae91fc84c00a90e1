package rewind

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pending reports whether the audit trail holds changes that the cursor has not taken back.
func (c Cursor) Pending() (bool, error) {
	entries, _, err := c.plan.spool.read(c.offset, c.plan.oldest, 1)
	return len(entries) > 0, err
}

// DryRun takes a spare copy of the cursor's database back to the oldest case,
// so that the plan's warnings cover all that the workers will meet.
func (c Cursor) DryRun(ctx context.Context, conn *pgx.Conn) error {
	c.noting = true
	err := c.Back(ctx, conn, c.plan.oldest)
	for _, table := range c.plan.watched {
		if err == nil {
			err = c.plan.lookForLaterRows(ctx, conn, table, []time.Time{c.plan.oldest})
		}
	}
	return err
}
