package main

import (
	"os"
	"syscall"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func TestSIGTERMEndsWorkThatIgnoresIt(t *testing.T) {
	needs.Time(t)
	p := newFaultyProject(t)
	run, _ := p.startHeld("39", "run --workers 1 --out out")
	// Rendering reads the results, and would now wait for ever.
	p.check(os.Rename(p.path("out/results.jsonl"), p.path("results.jsonl")))
	p.check(syscall.Mkfifo(p.path("out/results.jsonl"), 0o600))
	p.check(run.Process.Signal(syscall.SIGTERM))
	p.says(run.exits(2), "interrupted")
	p.leftNothing()

	p.check(os.Rename(p.path("results.jsonl"), p.path("out/results.jsonl")))
	p.says(p.exits(0, "run --workers 1 --out out --resume"), "9 of 10 left")
}
