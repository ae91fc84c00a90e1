package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
