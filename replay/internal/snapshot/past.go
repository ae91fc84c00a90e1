package snapshot

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Past adds to a copy what is known from elsewhere of its earlier states.
type Past interface {
	// Add runs after the imports and before the masks.
	Add(ctx context.Context, to *Unmasked) (warnings []string, err error)
	// Identity changes when what it would add does.
	Identity() string
}

// Unmasked is a copy that has its rows and is cut off from the source, and is not masked yet.
type Unmasked struct {
	// At is the moment that it shows.
	At time.Time
	// Excluded are the tables without rows, spelled as in the config.
	Excluded []string

	target *target
}

// Connect opens a superuser's session with the source's settings.
func (u *Unmasked) Connect(ctx context.Context) (*pgx.Conn, error) {
	return u.target.cluster.server.Connect(ctx, u.target.database)
}

// AddPast has the copies of the data get a past. It is not for a snapshot, which has its own.
func (d *Data) AddPast(p Past) {
	d.past = p
	if d.ID != "" {
		d.ID = identify(d.ID + p.Identity())
	}
}

func (r *maskedContent) addPast(ctx context.Context, t *target, at time.Time) error {
	if r.data.past == nil {
		return nil
	}
	excluded, err := findExcluded(ctx, t.admin, t.exclusion.patterns)
	if err != nil {
		return err
	}
	unmasked := &Unmasked{At: at, Excluded: slices.Clone(t.unreached), target: t}
	for _, table := range excluded {
		unmasked.Excluded = append(unmasked.Excluded, table.String())
	}
	warnings, err := r.data.past.Add(ctx, unmasked)
	t.warnings = append(t.warnings, warnings...)
	return err
}
