package agent

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A scratch is the private folder of one case, or of a served agent. It holds the agent's home and its state.
type scratch string

func newScratch() (scratch, error) {
	dir, err := os.MkdirTemp("", "replaydiff-case-")
	if err != nil {
		return "", usererr.New("cannot make the agent's home: %w", err).Fix("Point TMPDIR at a folder that can be written")
	}
	absolute, err := filepath.Abs(dir) // the agent has another working directory
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	s := scratch(absolute)
	if err := errors.Join(os.Mkdir(s.home(), 0o700), os.Mkdir(s.state(), 0o700), os.Mkdir(s.clock(), 0o700)); err != nil {
		return "", errors.Join(err, s.remove())
	}
	return s, nil
}

func (s scratch) home() string  { return filepath.Join(string(s), "home") }
func (s scratch) state() string { return filepath.Join(string(s), "state") }
func (s scratch) clock() string { return filepath.Join(string(s), "clock") }
func (s scratch) input() string { return filepath.Join(string(s), "case.json") }

// emptyState keeps the folder itself, which a served agent may have open.
func (s scratch) emptyState() error {
	if err := os.MkdirAll(s.state(), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.state())
	for _, entry := range entries {
		err = errors.Join(err, lease.RemoveAll(filepath.Join(s.state(), entry.Name())))
	}
	return err
}

func (s scratch) remove() error { return lease.RemoveAll(string(s)) }
