package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestShellHasTheCaseAndNoTimeout(t *testing.T) {
	t.Setenv("SHELL", "")
	cfg := project(t, "false")
	cfg.Agent.Timeout = time.Nanosecond
	var out strings.Builder
	typed := strings.NewReader(`echo $PGPORT $REPLAYDIFF_CASE; cat "$REPLAYDIFF_INPUT"; exit 7`)
	exit, err := begin(t, cfg, map[string]string{"PGPORT": "1"}).Shell(t.Context(), ticket, typed, &out, &out)
	if err != nil || exit.Problem != nil || out.String() != "1 4711\n"+ticketJSON {
		t.Errorf("got %+v, %v and %q", exit, err, out.String())
	}
}

func TestThePromptShowsTheCaseAsText(t *testing.T) {
	cfg := project(t, "false")
	shell := filepath.Join(cfg.Dir, "interactive")
	writeFile(t, shell, "#!/bin/sh\nexec "+needs.Program(t, "bash")+" -i +m\n", 0o700)
	t.Setenv("SHELL", shell)
	var out strings.Builder
	_, err := begin(t, cfg, nil).Shell(t.Context(), recorder.Case{ID: "7'$(touch ran)"}, strings.NewReader("exit\n"), &out, &out)
	if err != nil || !strings.Contains(out.String(), "(case 7___touch_ran_) $ ") {
		t.Errorf("got %v and %q", err, out.String())
	}
	if _, err := os.Stat(filepath.Join(cfg.Dir, "ran")); err == nil {
		t.Error("the shell ran the case's id")
	}
}
