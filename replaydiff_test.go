package replaydiff_test

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

func TestMain(m *testing.M) {
	if _, err := pgserver.Find(context.Background(), "", 0); err != nil {
		_ = flag.Set("test.skip", "^Example") // an example cannot skip itself
	}
	projecttest.Main(m, projecttest.Agents{"format1": format1Agent})
}

func TestGateNamesARegressionAndKeepsTheReport(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	out := filepath.Join(t.TempDir(), "out")
	options := replaydiff.Options{Last: 1, Repeat: 2, Out: out}
	outcome, err := replaydiff.Gate(t.Context(), "testdata/replaydiff.yaml", "testdata/baseline.json", options)
	if err != nil {
		t.Fatal(err)
	}
	const want = "case 3: extra (label) in 2 of 2 trials" // the newest case, which nobody reviewed
	if err := outcome.Err(); outcome.Status != gate.Failed || !strings.Contains(err.Error(), want) {
		t.Errorf("got %s: %v, want a failure with %q", outcome.Status, err, want)
	}
	if _, err := os.Stat(filepath.Join(out, "report.html")); err != nil {
		t.Error(err)
	}
}

func TestGateWithoutABaselineNeverPasses(t *testing.T) {
	outcome, err := replaydiff.Gate(t.Context(), "testdata/replaydiff.yaml", "testdata/absent.json", replaydiff.Options{})
	if !errors.Is(err, fs.ErrNotExist) || outcome.Err() == nil {
		t.Errorf("got error %v and outcome %v, want both to fail", err, outcome.Err())
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
