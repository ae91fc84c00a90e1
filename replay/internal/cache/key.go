package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/replay/internal/backups"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A Key holds digests of all that goes into a copy, and none of a password.
type Key struct {
	// Project tells apart those that share a cache. Each has one entry at most.
	Project string `json:"project"`
	// Parts are named as a user would.
	Parts map[string]string `json:"parts"`

	// bin is postgres.bin.
	bin string
}

// NewKey opens no connection. The config must not be masked yet. A snapshot's folder, if given, stands in for the source.
func NewKey(cfg *config.Config, snapshotDir string) (Key, error) {
	k := Key{Project: digest(cfg.Path, snapshotDir), bin: cfg.Postgres.Bin, Parts: map[string]string{
		"replaydiff": ownVersion(),
		"postgres":   digest(cfg.Postgres.Provider, cfg.Postgres.Bin),
		"setup":      stamp(cfg.Setup...),
	}}
	for _, section := range cfg.Services {
		if saver, ok := section.(conf.Saver); ok {
			history, _ := saver.Saved()
			k.Parts[section.Key()] = digest(section, stamp(history))
		}
	}
	if snapshotDir != "" {
		k.Parts["the snapshot"] = stamp(snapshotDir)
		return k, nil
	}
	source, err := cfg.ExpandSource()
	if err != nil {
		return k, err
	}
	source.URL = snapshot.Whereabouts(source.URL)
	k.Parts["source"] = digest(source, stamp(source.Dump))
	for name, imported := range cfg.Imports {
		k.Parts["imports."+name] = digest(imported, stamp(imported.File))
	}
	if len(cfg.Mask) > 0 {
		secret, warnings, err := mask.Secret(cfg.Dir)
		if err != nil {
			return k, err
		}
		k.Parts["mask"] = digest(cfg.Mask, secret, warnings)
		k.Parts["rewind.changes"] = digest(cfg.Rewind.Changes) // the masks learn former values from it
	}
	return k, k.addPast(cfg, source.URL != "")
}

// addPast covers the backups and the recording, and what decides for which tables they are read.
func (k Key) addPast(cfg *config.Config, live bool) error {
	if len(cfg.Rewind.Backups) > 0 {
		entries, err := cfg.ExpandBackups()
		if err != nil {
			return err
		}
		for i, b := range entries {
			entries[i].URL, entries[i].Dump = snapshot.Whereabouts(b.URL), stamp(backups.Files(cfg, b)...)
		}
		k.Parts["rewind.backups"] = digest(entries)
	}
	if cfg.Rewind.Recorded != "" {
		dir, err := cfg.ExpandRecorded()
		if err != nil {
			return err
		}
		paths := []string{dir}
		if live { // the log grows as the source does, and neither is a change
			paths = recorded.FixedFiles(dir)
		}
		k.Parts["rewind.recorded"] = stamp(paths...)
	}
	if len(cfg.Rewind.Backups) > 0 || cfg.Rewind.Recorded != "" {
		k.Parts["rewind"] = digest(cfg.Rewind.Changes, cfg.Rewind.Created, cfg.Rewind.SQL, cfg.Compare.Touch)
		k.Parts["role"], k.Parts["human"] = digest(cfg.Role), digest(cfg.Human)
		k.Parts["safeguards"] = digest(cfg.Safeguards.KillSwitch)
	}
	return nil
}

// differences names the parts that are not the same in both.
func (k Key) differences(other Key) string {
	all := maps.Clone(other.Parts)
	maps.Copy(all, k.Parts)
	maps.DeleteFunc(all, func(name, _ string) bool { return k.Parts[name] == other.Parts[name] })
	return strings.Join(slices.Sorted(maps.Keys(all)), " and ")
}

// ownVersion is that of this module, also within a user's test binary.
func ownVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, module := range info.Deps {
		if module.Path == "github.com/replaydiff/replaydiff" {
			return digest(module)
		}
	}
	return info.Main.Version
}

func digest(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err) // these are plain values
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

// readUpTo is the size of the largest file whose bytes are compared.
const readUpTo = 1 << 20

// stamp changes when anything in some files or folders does. What cannot be read is left for the copy to report.
func stamp(paths ...string) string {
	all := sha256.New()
	for _, root := range paths {
		if root == "" {
			continue
		}
		fmt.Fprintln(all, root)
		if target, err := filepath.EvalSymlinks(root); err == nil {
			root = target
		}
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			fmt.Fprintln(all, path, stampFile(path))
			return nil
		})
	}
	return fmt.Sprintf("%.16x", all.Sum(nil))
}

// stampFile knows a large file by its times. That of the last change to its inode cannot be set back.
func stampFile(path string) string {
	var stat unix.Stat_t
	switch err := unix.Stat(path, &stat); {
	case err != nil:
		return err.Error()
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return ""
	case stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Size <= readUpTo:
		content, err := os.ReadFile(path)
		return fmt.Sprintf("%x %v", sha256.Sum256(content), err)
	}
	return fmt.Sprint(stat.Size, stat.Ino, stat.Mtim, stat.Ctim)
}
