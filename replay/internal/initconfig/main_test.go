package initconfig_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
)

func TestMain(m *testing.M) { projecttest.Main(m, projecttest.Agents{"stripe": readStripe}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

var markedLine = regexp.MustCompile(`(?m)^ *# FILL IN:.*\n`)

// draft returns the text that is drafted for a database, and the config that it is once the marked lines are deleted.
func draft(t *testing.T, db pgtest.DB) (string, *config.Config) {
	t.Helper()
	d, err := initconfig.Write(t.Context(), db.URL())
	must(t, err)
	path := filepath.Join(t.TempDir(), "replaydiff.yaml")
	must(t, os.WriteFile(path, []byte(markedLine.ReplaceAllString(d.Text, "")), 0o600))
	cfg, err := config.Load(path)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, d.Text)
	}
	return d.Text, cfg
}

// documented fails unless docs/reference/audit-tables.md shows the query, at whatever indentation.
func documented(t *testing.T, sql string) {
	t.Helper()
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if !strings.Contains(words(read(t, "../../../docs/reference/audit-tables.md")), words(sql)) {
		t.Errorf("docs/reference/audit-tables.md does not show:\n%s", sql)
	}
}
