package pull

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

func TestTheFolderIsPrivateIgnoredAndDescribed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	newStandIn(t, "stripe").pull(dir, time.Time{})
	equal(t, "mode", must(os.Stat(dir)).Mode().Perm(), fs.FileMode(0o700))
	for _, entry := range must(os.ReadDir(dir)) {
		equal(t, entry.Name(), must(entry.Info()).Mode(), fs.FileMode(0o600))
	}
	equal(t, ".gitignore", contents(dir, true)[".gitignore"], []string{"*\n"})
	equal(t, "manifest", gjson.GetBytes(must(os.ReadFile(filepath.Join(dir, manifestFile))), "[format,masked]").Raw, "[1,false]")
}

func TestAFolderThatIsNotThisPullsIsLeftAsItIs(t *testing.T) {
	for name, c := range map[string]struct {
		change func(t *testing.T, s *standIn, dir string)
		names  string
	}{
		"another account": {func(_ *testing.T, s *standIn, _ string) { s.lists["account"][0]["id"] = "acct_Other" }, "acct_Other"},
		"another mode":    {func(_ *testing.T, s *standIn, _ string) { s.env[stripeVariable] = "rk_test_" + token }, "test mode"},
		"another product": {func(t *testing.T, s *standIn, _ string) {
			s.product, s.origin = "zendesk", newStandIn(t, "zendesk").origin
		}, "zendesk"},
		"a later format": {func(t *testing.T, _ *standIn, dir string) { write(t, dir+"/pull.json", `{"format": 2}`) }, "format 2"},
		"a cut manifest": {func(t *testing.T, _ *standIn, dir string) { write(t, dir+"/pull.json", `{"format": 1, `) }, manifestFile},
		"other files":    {func(_ *testing.T, _ *standIn, dir string) { _ = os.Remove(dir + "/pull.json") }, "pulled"},
		"a running pull": {func(t *testing.T, _ *standIn, dir string) {
			t.Cleanup(must(openFolder(dir, identity{Product: "stripe", Mode: "live"})).close)
		}, "another pull"},
	} {
		t.Run(name, func(t *testing.T) {
			s, dir := newStandIn(t, "stripe"), t.TempDir()
			s.pull(dir, time.Time{})
			s.with(func() { c.change(t, s, dir) })
			before := contents(dir, true)
			_, err := s.try(t.Context(), dir, time.Time{})
			mentions(t, err, c.names, "\n")
			equal(t, "folder", contents(dir, true), before)
		})
	}
}

func TestAnUnfinishedPullThatLostPagesIsRefused(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.intercept(refuse("charges", http.StatusBadRequest, ""))
	_, _ = s.try(t.Context(), dir, time.Time{})
	write(t, filepath.Join(dir, pendingDir, "events"+extension), "")
	s.intercept(nil)
	_, err := s.try(t.Context(), dir, time.Time{})
	mentions(t, usererr.Remedy(err), pendingDir)
}

func TestADamagedLineLosesNeitherTheOldPullNorTheNew(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.pull(dir, daysAgo(50))
	path := filepath.Join(dir, "charges"+extension)
	write(t, path, "{\"id\":\"ch_0\"}\n{\"id\":\"ch_")
	before := contents(dir, false)
	_, err := s.try(t.Context(), dir, daysAgo(150))
	mentions(t, err, path, "line 2")
	equal(t, "folder", contents(dir, false), before)

	write(t, path, `{"id":"ch_0"}`)
	s.intercept(nil)
	s.pull(dir, time.Time{})
	equal(t, "charges", stored(dir, "charges", "id"), "ch_0 ch_2 ch_3")
	equal(t, "requests", s.asked(""), 1)
}
