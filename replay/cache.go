package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/cache"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

const notKept = "Warning: nothing is cached, as that needs postgres.provider local or download. replaydiff snapshot spares the source with any."

// kept is what a cache's entry holds for us.
type kept struct {
	// ID is the data's, as in the manifest.
	ID string `json:"id"`
	// Needs is a digest of what decided which tables were copied with their rows.
	Needs string        `json:"needs"`
	Base  workerdb.Kept `json:"base"`
}

// cachedBase takes the base from the cache, where it first puts one if need be. So the first command goes the way of all later ones.
func (r *Replay) cachedBase(ctx context.Context, options Options) (*workerdb.Base, error) {
	if p := r.config.Postgres; p.Provider == "docker" || p.Provider == "server" || p.Provider == "auto" && p.Image != "" {
		options.tell(notKept)
		return r.copyBase(ctx, options, options.selection(r.config))
	}
	key, err := cache.NewKey(r.config, r.manifest.SnapshotDir)
	if err != nil {
		return nil, err
	}
	store, err := cache.Open(ctx, r.config.Cache.Dir, func() { options.tell("Waiting for another command, which is filling the cache") })
	if err != nil {
		return nil, err
	}
	defer store.Close()
	needs := snapshot.Needs(r.config)
	if !options.Fresh {
		if base, err := r.reuse(ctx, options, store, key, needs); base != nil || err != nil {
			return base, err
		}
	}

	content := cache.Content{Key: key, Taken: time.Now(), MaxAge: r.config.Cache.MaxAge}
	base, err := r.copyBase(ctx, options, history.Selection{})
	if err != nil {
		return nil, err
	}
	if _, ours := r.server.Install(); !ours {
		options.tell(notKept)
		return base, nil
	}
	options.tell(fmt.Sprintf("Keeping the copy in %s for %s", r.config.Cache.Dir, age(content.MaxAge)))
	entry, err := r.keep(ctx, store, base, content, needs)
	if err != nil {
		return nil, err
	}
	base, _, err = r.resume(ctx, entry)
	return base, err
}

// reuse returns nil if the cache has no copy that will do.
func (r *Replay) reuse(ctx context.Context, options Options, store *cache.Cache, key cache.Key, needs *reach.Uses) (*workerdb.Base, error) {
	const passedOver = "The cached copy will not do: "
	entry, why := store.Find(ctx, key, r.config.Cache.MaxAge)
	if entry == nil {
		if why != "" {
			options.tell(passedOver + why)
		}
		return nil, nil
	}
	sweep(ctx, options.tell)
	base, state, err := r.resume(ctx, entry)
	if err != nil {
		return nil, err
	}
	if state.Needs != digest(needs) {
		lacking, err := base.Lacks(ctx, needs)
		if err != nil {
			return nil, err
		} else if lacking != "" {
			options.tell(passedOver + "it lacks the rows of " + lacking + ", which the config did not lead to then")
			err, r.cached, r.server = r.cached.Close(), nil, nil
			return nil, err
		}
	}
	options.tell(fmt.Sprintf("Using the cached copy, which is %s old (--fresh copies again)", age(time.Since(entry.Taken))))
	r.manifest.Snapshot, r.kept = state.ID, entry.Parts
	if err := r.checkResumable(options, state.ID); err != nil {
		return nil, err
	}
	return base, r.reopenMasks(ctx, options)
}

// keep fills the services, stores the server's files and stops it.
func (r *Replay) keep(ctx context.Context, store *cache.Cache, base *workerdb.Base, content cache.Content, needs *reach.Uses) (*cache.Entry, error) {
	r.kept = map[string][]byte{}
	if err := r.openServices(ctx); err != nil {
		return nil, err
	}
	err := base.Read(ctx, func(ctx context.Context, conn *pgx.Conn) error { return r.loadServices(ctx, conn, &history.History{}) })
	err, r.network = errors.Join(err, r.network.Close()), nil
	if err != nil {
		return nil, err
	}
	state := kept{ID: r.manifest.Snapshot, Needs: digest(needs)}
	if state.Base, err = base.Keep(ctx); err != nil {
		return nil, err
	}
	if content.State, err = json.Marshal(state); err != nil {
		return nil, err
	}
	if r.kept["mask"], err = r.masks.Seal(); err != nil {
		return nil, err
	}
	content.Install, _ = r.server.Install()
	content.SourceMajor, content.Parts = r.sourceMajor, r.kept
	dataDir, err := r.server.Shutdown(ctx)
	if err != nil {
		return nil, err
	}
	entry, err := store.Add(ctx, dataDir, content)
	err, r.server = errors.Join(err, r.server.Stop()), nil
	return entry, err
}

// reopenMasks masks the config as a copy would have.
func (r *Replay) reopenMasks(ctx context.Context, options Options) (err error) {
	if options.Snapshot != "" {
		data, err := snapshot.Open(ctx, r.config, options.Snapshot) // which also checks that it suits the config
		if err == nil {
			r.masks = data.Key()
		}
		return err
	}
	if len(r.config.Mask) > 0 {
		if r.masks, err = mask.Unseal(r.config, r.kept["mask"]); err != nil {
			return usererr.New("the cached masks cannot be read: %w", err).At("cache").Fix("Copy again with --fresh")
		}
		r.masks.MaskConfig(r.config)
	}
	return snapshot.CheckImportsHidden(r.config)
}

// resume starts a server on a copy of an entry.
func (r *Replay) resume(ctx context.Context, entry *cache.Entry) (_ *workerdb.Base, state kept, err error) {
	if r.cached, err = entry.Take(); err != nil {
		return nil, state, err
	}
	r.server, err = r.cached.Start(ctx)
	if err = cmp.Or(err, json.Unmarshal(entry.State, &state)); err != nil {
		return nil, state, usererr.New("%w", err).At("cache").Fix("Check the free disk, or copy again with --fresh")
	}
	return workerdb.Reopen(r.config, r.server, state.Base), state, nil
}

// age spells a span in its largest unit of which it has two.
func age(span time.Duration) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if span >= 2*unit.length {
			return text.Count(int(span/unit.length), unit.name)
		}
	}
	return text.Count(int(span/time.Second), "second")
}

// CleanCache removes the copies in a config's cache, also if the config no longer asks for one. Those that a command is using go when it ends.
func CleanCache(ctx context.Context, configFile string) (removed, inUse []string, err error) {
	return cleanCache(ctx, configFile, true)
}

func cleanCache(ctx context.Context, configFile string, all bool) (removed, inUse []string, err error) {
	configFile = cmp.Or(configFile, "replaydiff.yaml")
	dir := filepath.Join(filepath.Dir(configFile), config.DefaultCacheDir)
	if _, err := os.Stat(configFile); !errors.Is(err, fs.ErrNotExist) {
		if dir, err = config.LoadCacheDir(configFile); err != nil {
			return nil, nil, err
		}
	}
	return cache.Clean(ctx, dir, all)
}
