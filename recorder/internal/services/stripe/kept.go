package stripe

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A filling is what came of loading the config's history and queries, beside the rows in the store's database.
type filling struct {
	Kinds      []kind
	FirstEvent time.Time
	Saved      bool
	// Counts are by resource.
	Counts   map[string]int
	Warnings []string
}

// fillOnce leaves the database as it is if it comes from a cache.
func (b Backend) fillOnce(ctx context.Context, h *service.History) (*filling, error) {
	f := &filling{Counts: map[string]int{}}
	if kept := h.Kept["stripe"]; kept != nil {
		if err := json.Unmarshal(kept, f); err != nil {
			return nil, fmt.Errorf("read the Stripe history from the cache: %w", err)
		}
		for _, k := range f.Kinds {
			b.loaded.Store(k, true)
		}
		for resource, count := range f.Counts {
			h.Loaded("stripe", resource, count)
		}
		b.firstEvent, b.saved = f.FirstEvent, f.Saved
		return f, nil
	}
	err := b.fill(ctx, h, f)
	if err != nil || h.Kept == nil {
		return f, err
	}
	for k := range b.loaded.Range {
		f.Kinds = append(f.Kinds, k.(kind))
	}
	f.FirstEvent, f.Saved = b.firstEvent, b.saved
	h.Kept["stripe"], err = json.Marshal(f)
	return f, err
}
