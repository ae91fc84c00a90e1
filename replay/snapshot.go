package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// A Snapshot describes a folder that [TakeSnapshot] wrote.
type Snapshot struct {
	// ID is what the manifest of a replay from the folder has as its Snapshot.
	ID string
	// At is the moment that it shows.
	At time.Time
	// Masked is the number of columns that the config masks.
	Masked   int
	Warnings []string
}

// TakeSnapshot freezes a config's source, imports and past, masked, in a new or empty
// folder, for [Options.Snapshot]. Of the options it reads Config and Progress.
func TakeSnapshot(ctx context.Context, dir string, options Options) (_ Snapshot, err error) {
	if err := snapshot.CheckFree(dir); err != nil {
		return Snapshot{}, err
	}
	cfg, err := loadConfig(options.Config)
	if err != nil {
		return Snapshot{}, err
	}
	data, err := snapshot.Open(ctx, cfg, "")
	if err != nil {
		return Snapshot{}, err
	}
	if err := workerdb.AddPast(ctx, cfg, data, nil); err != nil {
		return Snapshot{}, err
	}
	server, err := startServer(ctx, cfg, data.Source, options.Progress)
	if err != nil {
		return Snapshot{}, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	options.tell(fmt.Sprintf("Copying the source to a throwaway PostgreSQL %d server, and from there to %s", server.Major(), dir))
	info, id, err := data.Freeze(ctx, server, dir)
	return Snapshot{ID: id, At: info.At, Masked: len(cfg.Mask), Warnings: info.Warnings}, err
}
