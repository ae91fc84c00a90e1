package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A scratch is the private folder of one case. It holds the agent's home and its state.
type scratch string

func newScratch() (scratch, error) {
	dir, err := os.MkdirTemp("", "replaydiff-case-")
	if err != nil {
		return "", fmt.Errorf("cannot make the agent's home: %w.\nPoint TMPDIR at a folder that can be written", err)
	}
	absolute, err := filepath.Abs(dir) // the agent has another working directory
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	s := scratch(absolute)
	if err := errors.Join(os.Mkdir(s.home(), 0o700), os.Mkdir(s.state(), 0o700)); err != nil {
		return "", errors.Join(err, s.remove())
	}
	return s, nil
}

func (s scratch) home() string  { return filepath.Join(string(s), "home") }
func (s scratch) state() string { return filepath.Join(string(s), "state") }
func (s scratch) input() string { return filepath.Join(string(s), "case.json") }

func (s scratch) remove() error {
	if os.RemoveAll(string(s)) == nil {
		return nil
	}
	// Some tools, Go among them, leave read-only folders in HOME. The second removal reports what still fails.
	_ = filepath.WalkDir(string(s), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(string(s))
}
