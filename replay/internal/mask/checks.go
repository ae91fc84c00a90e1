package mask

import (
	"context"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A check is a constraint that legal rows may break, so it is off while they are written again.
type check struct{ Name, Off, On, CountBreaking string }

// keepingChecks refuses work after which more rows break a check, since the agent could not update those.
func (m *masker) keepingChecks(ctx context.Context, checks []check, work func() error) error {
	before := make([]int64, len(checks))
	for i, c := range checks {
		before[i] = m.countBreaking(ctx, c)
	}
	if err := work(); err != nil {
		return err
	}
	for i, c := range checks {
		if before[i] >= 0 && m.countBreaking(ctx, c) > before[i] {
			return usererr.New("masked rows break the check %s", c.Name).At("mask").
				Fix("Choose another mask for the column, or list the table under source.exclude")
		}
	}
	return nil
}

// countBreaking is -1 if the check raises an error, as it may on rows that are older than it is.
func (m *masker) countBreaking(ctx context.Context, c check) (count int64) {
	savepoint, err := m.tx.Begin(ctx)
	if err != nil {
		return -1
	}
	defer savepoint.Rollback(ctx) //nolint:errcheck // if it fails, so does the next statement
	if savepoint.QueryRow(ctx, c.CountBreaking).Scan(&count) != nil {
		return -1
	}
	return count
}
