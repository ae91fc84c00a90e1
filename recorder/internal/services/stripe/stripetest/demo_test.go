package stripetest_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/fixtures"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// The demo's config starts whichever binary replays it as the agent. In process, that is this one.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "demo-agent" {
		os.Exit(pgtest.Quick{M: m}.Run())
	}
	if err := runAgent(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// buildFile names the agent's build, so that one prepared copy serves both.
const buildFile = "build.txt"

func runAgent() error {
	build, err := os.ReadFile(buildFile)
	if err != nil {
		return err
	}
	if os.Getenv("PORT") == "" {
		return fixtures.RunAgent(context.Background(), string(build), os.Stdin)
	}
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := fixtures.RunAgent(r.Context(), string(build), r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
}

func writeProject(t *testing.T, build string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, fixtures.WriteProject(dir, build))
	projecttest.Pin(t, filepath.Join(dir, "replaydiff.yaml"))
	useBuild(t, dir, build)
	editConfig(t, dir, "\nagent:\n", "\nagent:\n  env: {GORACE: atexit_sleep_ms=0}\n")
	return dir
}

func useBuild(t *testing.T, dir, build string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, buildFile), []byte(build), 0o600))
}

func useTestMode(t *testing.T, dir, key, url string) {
	t.Helper()
	t.Setenv("STAND_IN_KEY", key)
	editConfig(t, dir, "\nstripe:\n", "\nstripe:\n  mode: test\n  key: ${STAND_IN_KEY}\n  url: "+url+"\n")
}

func editConfig(t *testing.T, dir, old, replacement string) {
	t.Helper()
	path := filepath.Join(dir, "replaydiff.yaml")
	config, err := os.ReadFile(path)
	check(t, err)
	before, after, found := strings.Cut(string(config), old)
	if !found {
		t.Fatalf("the demo's config has no %q", old)
	}
	check(t, os.WriteFile(path, []byte(before+replacement+after), 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
