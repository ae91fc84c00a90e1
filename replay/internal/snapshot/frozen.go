package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

const (
	// A snapshot with a past, in the schema replaydiff_past, has the second format: a release that
	// knows only the first would replay today's rows from it.
	plainSnapshot, snapshotWithPast = 1, 2
	// manifestFile is written last, and so marks the snapshot as complete.
	manifestFile = "snapshot.json"
	dumpFile     = "data.sql.gz"
	takeAgain    = "Take it again with replaydiff snapshot"
)

// A manifest holds what a snapshot's dump does not say.
type manifest struct {
	Format int `json:"format"`
	// At is the source's time, and Digest is that of the dump.
	At     time.Time `json:"at"`
	Digest string    `json:"digest"`
	// Postgres is the source's major version, or 0 if that is unknown.
	Postgres int                      `json:"postgres"`
	Locale   locale                   `json:"locale"`
	Settings map[string]string        `json:"settings"`
	Roles    []role                   `json:"roles"`
	Excluded []string                 `json:"excluded,omitempty"`
	Partial  []string                 `json:"partial,omitempty"`
	Mask     map[string]string        `json:"mask,omitempty"`
	Key      mask.Excerpt             `json:"key,omitzero"`
	Imports  map[string]config.Import `json:"imports,omitempty"`
	// Saved names the services whose own files are in the schema replaydiff_saved.
	Saved    []string `json:"saved,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (m manifest) identity() string {
	return identify(m.Digest + m.At.UTC().Format(time.RFC3339Nano) + fmt.Sprint(m.Settings, m.Roles))
}

// frozen is the content of a snapshot folder.
type frozen struct {
	manifest
	dump *dump
}

func openFrozen(cfg *config.Config, dir string) (*Data, error) {
	f := &frozen{dump: &dump{path: filepath.Join(dir, dumpFile), header: header{byPgDump: true}}}
	if err := f.read(dir); err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", dir, err)
	}
	if err := f.suits(cfg); err != nil {
		return nil, usererr.New("snapshot %s: %w", dir, err).Fix("%s", takeAgain)
	}
	f.dump.major = f.Postgres
	origin := &Origin{Major: f.Postgres, source: Source{Exclude: f.Excluded}, locale: f.Locale, content: f}
	key := mask.Reopen(cfg, f.Key)
	key.MaskConfig(cfg)
	return &Data{Source: origin, Whole: origin, ID: f.identity(), config: cfg, key: key}, nil
}

func (f *frozen) read(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return usererr.New("there is no such folder").Fix("Name one that replaydiff snapshot --out wrote")
	}
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return usererr.New("it has no %s, so it is not a snapshot or was never finished", manifestFile).Fix("%s", takeAgain)
	} else if err != nil {
		return usererr.New("%w", err).Fix("Make it readable for this user")
	}
	switch err := json.Unmarshal(text, &f.manifest); {
	case f.Format > snapshotWithPast:
		return usererr.New("it has format %d, and this replaydiff reads only up to format %d", f.Format, snapshotWithPast).Fix("Upgrade replaydiff")
	case err != nil || f.Format < plainSnapshot || f.At.IsZero():
		return usererr.New("%s is damaged", manifestFile).Fix("%s", takeAgain)
	}
	if digest, err := digestPath(f.dump.path); err != nil || digest != f.Digest {
		return usererr.New("%s is missing, cut short or changed", dumpFile).Fix("Copy the folder again, or take a new snapshot")
	}
	return nil
}

// suits refuses a snapshot that was made under other rules than the config's.
func (f *frozen) suits(cfg *config.Config) error {
	if differing := differences(f.Mask, cfg.Mask); differing != nil {
		return fmt.Errorf("it was made under other mask rules than the config's, for %s", list(differing))
	}
	if f.Format == plainSnapshot && len(cfg.Rewind.Backups) > 0 {
		return errors.New("it was made without the config's rewind.backups")
	}
	if f.Format == plainSnapshot && cfg.Rewind.Recorded != "" {
		return errors.New("it was made without the config's rewind.recorded")
	}
	for _, files := range saved.Named(cfg.Services) {
		if !slices.Contains(f.Saved, files.Key) {
			return fmt.Errorf("it was made without the config's %s.history", files.Key)
		}
	}
	if differing := differences(f.Imports, cfg.Imports); differing != nil {
		return fmt.Errorf("it was made with other imports than the config's, for %s", list(differing))
	}
	return nil
}

// differences lists the keys whose values would be stored differently.
func differences[T any](a, b map[string]T) (keys []string) {
	stored := func(in map[string]T, key string) string {
		value, present := in[key]
		text, _ := json.Marshal(value) // these are plain values
		return fmt.Sprint(present, string(text))
	}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		if stored(a, key) != stored(b, key) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (f *frozen) check(ctx context.Context, c *cluster) error { return f.dump.check(ctx, c) }

func (f *frozen) restore(ctx context.Context, t *target) (time.Time, error) {
	for _, name := range slices.Sorted(maps.Keys(f.Settings)) {
		if err := t.carry(ctx, name, f.Settings[name]); err != nil {
			return f.At, err
		}
	}
	if err := t.cluster.addRoles(ctx, f.Roles); err != nil {
		return f.At, fmt.Errorf("create the snapshot's roles: %w", err)
	}
	t.warnings, t.partial = append(t.warnings, f.Warnings...), f.Partial
	return f.At, f.dump.restorePlain(ctx, t)
}
