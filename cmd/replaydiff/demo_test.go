package main

import (
	"os"
	"strings"
	"testing"
)

// The package fixtures replays the whole demo.
func TestDemoWritesTheChosenBuild(t *testing.T) {
	p := newFaultyProject(t)
	demo := p.start("demo --agent fixed --out shop")
	p.await("the demo's config", func() bool { return demo.over() || exists(p.path("shop/replaydiff.yaml")) })
	p.check(demo.Process.Signal(os.Interrupt))
	p.says(demo.exits(2), "interrupted")
	p.says(p.read("shop/replaydiff.yaml"), "demo-agent, fixed]")
}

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
