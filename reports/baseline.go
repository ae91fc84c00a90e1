package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// ReadBaseline reads a baseline file. If there is none, the error wraps [fs.ErrNotExist].
func ReadBaseline(path string) (*gate.Baseline, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usererr.New("the baseline %w", fs.ErrNotExist).At(path).
			Fix("Review a run, then make one with: replaydiff accept RUN --baseline %s --all", path)
	} else if err != nil {
		return nil, usererr.New("%w", err).Fix("Name a baseline file that you can read")
	}
	baseline, err := gate.ParseBaseline(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return baseline, nil
}

// WriteBaseline replaces a baseline file in one step, and makes its folder if need be.
func WriteBaseline(path string, baseline *gate.Baseline) error {
	data, err := baseline.Marshal()
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		err = files.ReplaceBytes(path, mode, data)
	}
	if err != nil {
		return usererr.New("%w", err).Fix("Name a baseline file that you can write to")
	}
	return nil
}

// UpdateBaseline reads a baseline file, lets change alter it, and writes it back, while other updates wait.
// Where there is no file, change gets an empty baseline for these rules. If change fails, nothing is written.
func UpdateBaseline(path string, rules differ.Rules, change func(*gate.Baseline) error) error {
	unlock, err := lockBaseline(path)
	if err != nil {
		return usererr.New("%w", err).Fix("Name a baseline file that you can write to")
	}
	defer unlock()
	baseline, err := ReadBaseline(path)
	if errors.Is(err, fs.ErrNotExist) {
		baseline = gate.NewBaseline(rules)
	} else if err != nil {
		return err
	}
	if err := change(baseline); err != nil {
		return err
	}
	return WriteBaseline(path, baseline)
}

// lockBaseline locks the file's folder: each write replaces the file itself, and a lock file would end up in git.
func lockBaseline(path string) (unlock func(), err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return lockFolder(filepath.Dir(path))
}
