package main

import (
	"strings"
	"testing"
)

func TestProgramStartsReplaydiffAsItWasStarted(t *testing.T) {
	t.Chdir("../..")
	const goRun = "go run ./cmd/replaydiff"
	for started, want := range map[string]string{
		"replaydiff":                          "replaydiff",
		"./go-build/replaydiff":               "./go-build/replaydiff",
		"/tmp/go-build12/b001/exe/replaydiff": goRun,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/replaydiff": goRun,
	} {
		if got := strings.Join(program(started), " "); got != want {
			t.Errorf("%s: got %q, want %q", started, got, want)
		}
	}
}
