package provider

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
)

// outerTempDir is the temporary folder from before [GatherTempFiles].
var outerTempDir string

// GatherTempFiles points TMPDIR at a leased folder, so that a sweep finds every temporary file of a
// killed process. It is for a program's start. If it fails, whatever needs a temporary file says why.
func GatherTempFiles() (remove func()) {
	folder, err := lease.New("run")
	if err != nil {
		return func() {}
	}
	outerTempDir = os.TempDir()
	_ = os.Chmod(folder.Dir, 0o711)      // under root the server runs as another account, which must pass through
	_ = os.Setenv("TMPDIR", folder.Dir)  // the name is valid
	return func() { _ = folder.Close() } // a later sweep takes what is left
}

// sweptDir is where other runs have their folders.
func sweptDir() (string, error) { return filepath.Abs(cmp.Or(outerTempDir, os.TempDir())) }
