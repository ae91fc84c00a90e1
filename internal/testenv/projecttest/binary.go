package projecttest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// Binary builds the replaydiff command, for a test outside its package that must use it as a user does.
func Binary(t testing.TB) string {
	t.Helper()
	needs.Time(t)
	binary := filepath.Join(t.TempDir(), "replaydiff")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "github.com/replaydiff/replaydiff/cmd/replaydiff")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return binary
}
