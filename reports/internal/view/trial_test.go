package view

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestAShellReadsTheReplayCommandAsMeant(t *testing.T) {
	const config = "/my shop/replaydiff.yaml"
	const odd = "it's $HOME `echo x` *\n\"~\""
	for id, want := range map[string][]string{
		"4711": {"case", "4711", "--config", config},
		odd:    {"case", odd, "--config", config},
		"-7":   {"case", "--config", config, "--", "-7"},
	} {
		command := ReplayCommand(id, recorder.Manifest{Postgres: "17.2", Config: config})
		out, err := exec.Command("sh", "-c", `replaydiff() { printf '%s|' "$@"; }; `+command).Output()
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		if diff := cmp.Diff(strings.Join(want, "|")+"|", string(out)); diff != "" {
			t.Errorf("arguments of %s (-want +got):\n%s", command, diff)
		}
	}
}

func TestComparedFilesHaveNoReplayCommand(t *testing.T) {
	if got := ReplayCommand("1", recorder.Manifest{Config: "replaydiff.yaml"}); got != "" {
		t.Errorf("command = %q, want none", got)
	}
}
