package rowcapture

import (
	"context"
	_ "embed"
	"fmt"
)

//go:embed sql/adopt.sql
var adoptSQL string

// Adopt takes what other logins have written so far out of the case that follows, and starts to capture any table that they made.
// With keep, or after a change to the schema, undo leaves their writes in place. They must have no transaction open.
func (c *Capture) Adopt(ctx context.Context, keep bool) error {
	var altered bool
	err := c.conn.QueryRow(ctx, "select replaydiff.adopt($1)", keep).Scan(&altered)
	if err == nil && altered {
		c.tables, err = readTables(ctx, c.conn)
	}
	if err != nil {
		return fmt.Errorf("set aside what the application wrote as it started: %w", err)
	}
	return nil
}
