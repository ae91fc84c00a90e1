package stripe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// A filling is what came of loading the config's history and queries. It is stored
// with the objects, so that a database that was kept from an earlier command is not filled again.
type filling struct {
	Kinds      []kind
	FirstEvent time.Time
	Saved      bool
	// Counts are by resource.
	Counts   map[string]int
	Warnings []string
}

// The name can be no kind's.
const fillingTable = `"Filling"`

// recall returns nil unless the database was filled already.
func (s *Store) recall(ctx context.Context) (*filling, error) {
	if _, err := s.pool.Exec(ctx, "create unlogged table if not exists "+fillingTable+" (filling json not null)"); err != nil {
		return nil, fmt.Errorf("read the Stripe history: %w", err)
	}
	f := new(filling)
	if err := s.pool.QueryRow(ctx, "select filling from "+fillingTable).Scan(f); errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the Stripe history: %w", err)
	}
	for _, k := range f.Kinds {
		s.loaded.Store(k, true)
	}
	s.firstEvent, s.saved = f.FirstEvent, f.Saved
	return f, nil
}

func (s *Store) remember(ctx context.Context, f *filling) error {
	for k := range s.loaded.Range {
		f.Kinds = append(f.Kinds, k.(kind))
	}
	f.FirstEvent, f.Saved = s.firstEvent, s.saved
	_, err := s.pool.Exec(ctx, "insert into "+fillingTable+" values ($1)", f)
	return err
}
