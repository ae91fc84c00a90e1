package agent

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAChildGetsBackTheRouteAndNoKey(t *testing.T) {
	bin := t.TempDir()
	const runtime = "#!/bin/sh\n" + `echo "$1|$HTTPS_PROXY|$PYTHONPATH|$REPLAYDIFF_CASE|$STRIPE_API_KEY|${PATH%%:*}"`
	if err := os.WriteFile(filepath.Join(bin, "uvx"), []byte(runtime), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	c := ticket
	c.ID = `it's $(id)`
	cfg := script(t, `env -i PATH="$PATH" PYTHONPATH=theirs uvx "a b"; HTTPS_PROXY= uvx; command -v bunx || true`)
	got := mustRun(t, mustNew(t, cfg), c, map[string]string{"HTTPS_PROXY": "proxy", "PYTHONPATH": "ours", "STRIPE_API_KEY": "k"}).Log
	if want := "a b|proxy|ours:theirs|it's $(id)||" + bin + "\n||ours|it's $(id)|k|" + bin + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
