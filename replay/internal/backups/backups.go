// Package backups reads rewind.backups: older copies of the source, whose differences are changes.
package backups

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A backup is one older copy.
type backup struct {
	// name is what messages call it.
	name   string
	source snapshot.Source
	size   int64
	// at is its moment. Where only the day is known, it is that day's start, and latest its end.
	at, latest time.Time
	// remark says how its time was chosen, if that was not plain.
	remark string
}

// A Set is a config's backups, newest first.
type Set struct{ backups []*backup }

// Open finds the backups and their times. It reads no more than their headers.
func Open(cfg *config.Config) (*Set, error) {
	entries, err := cfg.ExpandBackups()
	if err != nil {
		return nil, err
	}
	source, err := cfg.ExpandSource()
	if err != nil {
		return nil, err
	}
	s := &Set{}
	for i, entry := range entries {
		found, err := find(cfg, entry, i, source.Dump)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cfg.Place(fmt.Sprintf("rewind.backups[%d]", i)), err)
		}
		for _, b := range found {
			b.source.Exclude, b.source.SkipExtensions, b.source.Timezone = source.Exclude, source.SkipExtensions, source.Timezone
			// A file that is listed by itself, with its time, may match a pattern too.
			if known := slices.IndexFunc(s.backups, func(o *backup) bool { return files.Same(o.source.Dump, b.source.Dump) }); known < 0 {
				s.backups = append(s.backups, b)
			} else if entry.At != "" {
				s.backups[known] = b
			}
		}
	}
	slices.SortStableFunc(s.backups, func(a, b *backup) int { return b.at.Compare(a.at) })
	return s, s.checkTimes()
}

func find(cfg *config.Config, entry config.Backup, index int, sourceDump string) (found []*backup, err error) {
	var at time.Time
	if entry.At != "" {
		if at, err = parseAt(entry.At); err != nil {
			return nil, err
		}
	}
	if entry.URL != "" {
		name := fmt.Sprintf("the server of rewind.backups[%d]", index)
		return []*backup{{name: name, source: snapshot.Source{URL: entry.URL}, at: at, latest: at}}, nil
	}
	paths, err := expand(cfg.Dir, entry.Dump)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 && entry.At != "" {
		return nil, usererr.New("%d files match, and at gives them all one time", len(paths)).Fix("List each with its own, or leave at out")
	}
	for _, path := range paths {
		if path != entry.Dump && files.Same(path, sourceDump) { // the newest backup often serves as the source
			continue
		}
		b := &backup{name: strings.TrimPrefix(path, cfg.Dir+string(filepath.Separator)), source: snapshot.Source{Dump: path}, at: at, latest: at}
		if err := b.readHeader(); err != nil {
			return nil, relabel(err, "")
		}
		found = append(found, b)
	}
	return found, nil
}

// Files lists those that an entry of the config stands for. [Open] says what is wrong if there are none.
func Files(cfg *config.Config, entry config.Backup) []string {
	paths, _ := expand(cfg.Dir, entry.Dump)
	return paths
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// expand takes a path that exists as it is, and the config's folder too.
func expand(dir, pattern string) ([]string, error) {
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}, nil
	}
	escaped := pattern
	if rest, inside := strings.CutPrefix(pattern, dir); inside {
		escaped = globEscaper.Replace(dir) + rest
	}
	paths, err := filepath.Glob(escaped)
	if err != nil || len(paths) == 0 {
		return nil, usererr.New("no file or folder matches %s", pattern).Fix("Give a path or a pattern with *, relative to the config file")
	}
	return paths, nil
}

func (s *Set) checkTimes() error {
	for i, b := range s.backups {
		if b.at.IsZero() {
			return usererr.New("%s has no time, in a header or in its name", b.name).At("rewind.backups").
				Fix("Add at: to its entry, or give the file a name such as shop-2026-11-01T0200Z.sql.gz")
		}
		if i > 0 && b.at.Equal(s.backups[i-1].at) {
			return usererr.New("%s and %s have the same time, %s", s.backups[i-1].name, b.name, spell(b.at)).At("rewind.backups").
				Fix("Leave one out, or list each with its true time under at")
		}
	}
	return nil
}

// Identity changes with the backups' times and sizes.
func (s *Set) Identity() (all string) {
	for _, b := range s.backups {
		all += fmt.Sprintln(b.at.UnixMicro(), b.size)
	}
	return all
}

// CheckCluster refuses a scratch server that is one of the restored servers, which are only to be read.
func CheckCluster(ctx context.Context, cfg *config.Config, identifier int64) error {
	entries, _ := cfg.ExpandBackups() // a replay from a snapshot needs none of them
	for i, entry := range entries {
		if entry.URL == "" {
			continue
		}
		origin, err := snapshot.Inspect(ctx, snapshot.Source{URL: entry.URL, Exclude: []string{"*.*"}})
		if err == nil {
			err = origin.CheckCluster(ctx, identifier)
		}
		if err != nil {
			return relabel(err, fmt.Sprintf("rewind.backups[%d]: ", i))
		}
	}
	return nil
}

var sourceKeys = strings.NewReplacer("source.dump: ", "", "source.url: ", "")

// relabel puts a backup's name on an error from the code that reads sources, in the place of the source's key.
func relabel(err error, prefix string) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New(prefix + sourceKeys.Replace(err.Error()))
}
