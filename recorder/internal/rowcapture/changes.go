package rowcapture

import (
	"context"
	"fmt"
)

const changesSQL = "select count(*) from replaydiff.row_log where login <> session_user and phase = 'written' and rel = any($1)"

// Changes counts the row changes that the agent has committed to the named tables so far.
func (c *Capture) Changes(ctx context.Context, names []string) (count int, err error) {
	var oids []uint32
	for oid, t := range c.tables {
		for _, name := range names {
			if name == t.Name || name == "public."+t.Name {
				oids = append(oids, oid)
			}
		}
	}
	if err := c.conn.QueryRow(ctx, changesSQL, oids).Scan(&count); err != nil {
		return 0, fmt.Errorf("count the changes to %v: %w", names, err)
	}
	return count, nil
}
