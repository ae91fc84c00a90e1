package snapshot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestIDFollowsTheDataAndNotTheirPlace(t *testing.T) {
	id := func(dump, export, secret string) string {
		t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for the tests "+secret)
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "dump.sql"), []byte(dump), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "export.csv"), []byte(export), 0o600))
		data, err := Open(t.Context(), &config.Config{
			Dir: dir, Source: config.Source{Dump: "dump.sql"}, Mask: map[string]string{"t.a": "name"},
			Imports: map[string]config.Import{"export": {File: filepath.Join(dir, "export.csv")}},
		}, "")
		must(t, err)
		return data.ID
	}
	first := id("select 1", "a\nb", "one")
	if again := id("select 1", "a\nb", "one"); again != first {
		t.Errorf("the same data have the IDs %s and %s", first, again)
	}
	for changed, other := range map[string]string{
		"dump": id("select 2", "a\nb", "one"), "import": id("select 1", "a\nc", "one"), "secret": id("select 1", "a\nb", "two"),
	} {
		if other == first {
			t.Errorf("another %s has the same ID", changed)
		}
	}
}
