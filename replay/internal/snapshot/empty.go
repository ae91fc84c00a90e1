package snapshot

import (
	"context"
	"time"
)

// empty is the content of a config that has no source.
type empty struct{}

func (empty) check(context.Context, *cluster) error { return nil }

func (empty) restore(context.Context, *target) (time.Time, error) {
	return time.Now().UTC().Truncate(time.Second), nil
}
