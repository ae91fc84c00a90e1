package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/atomicfile"
)

// ReadBaseline reads a baseline file. If there is none, the error wraps [fs.ErrNotExist].
func ReadBaseline(path string) (*gate.Baseline, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: the baseline %w.\nReview a run, then make one with: replaydiff accept RUN --baseline %[1]s --all",
			path, fs.ErrNotExist)
	} else if err != nil {
		return nil, fmt.Errorf("%w.\nName a baseline file that you can read", err)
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
		err = atomicfile.WriteBytes(path, mode, data)
	}
	if err != nil {
		return fmt.Errorf("%w.\nName a baseline file that you can write to", err)
	}
	return nil
}
