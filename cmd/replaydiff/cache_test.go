package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// newCachedProject's agent pays too much if it finds a note, or a moved sequence, from an earlier command.
func newCachedProject(t *testing.T) *faultyProject {
	p := newFaultyProject(t)
	p.write("replaydiff.yaml", p.read("replaydiff.yaml")+"cache: {max_age: 1h}\n")
	p.replace("agent.sh", "100 * count(*)", "100 * count(*) * max(id)")
	return p
}

// replays checks one case against the unbroken run, and returns the command's output.
func (p *faultyProject) replays(id int, out string) string {
	p.Helper()
	output := p.exits(0, fmt.Sprint("case ", id, " --out ", out))
	if got, want := p.judged(out), unbroken[id-31:id-30]; !slices.Equal(got, want) {
		p.Errorf("got %q, want %q:\n%s", got, want, output)
	}
	return output
}

func (p *faultyProject) cacheHolds(pattern string, want int) {
	p.Helper()
	if found, _ := filepath.Glob(p.path(".replaydiff/cache/" + pattern)); len(found) != want {
		p.Errorf("the cache has %q, want %d like %s", found, want, pattern)
	}
}

func TestCommandsShareTheCache(t *testing.T) {
	p := newCachedProject(t)
	first, second := p.start("check --last 1"), p.start("case 33")
	if both := first.exits(0) + second.exits(0); strings.Count(both, "Copying the source") != 1 || strings.Count(both, "seconds old") > 1 {
		t.Errorf("of two commands at once, one is to copy and the other to wait:\n%s", both)
	}

	p.replace("agent.sh", `pay "$amount"`, `[ ! -e "late-$id.sh" ] || . "./late-$id.sh"; pay "$amount"`)
	p.write("late-39.sh", "rm late-39.sh; touch held; while [ -e held ]; do sleep 0.05; done") // its note is written by then
	held := p.start("case 39 --out held-out")
	p.await("the agent", func() bool { return held.over() || exists(p.path("held")) })
	p.says(p.replays(38, "beside"), "Using the cached copy, which is", "old (--fresh copies again)")
	p.says(p.exits(0, "run --fresh --workers 2 --out fresh"), "Copying the source")
	p.holdsNewest("fresh", 10)
	p.says(p.exits(0, "clean --cache"), "Removed", "is in use, and goes when its command ends")
	p.startProgram("rm", "held").exits(0)
	held.exits(0)
	if got := p.judged("held-out"); !slices.Equal(got, []string{"39 match"}) {
		t.Errorf("the command whose copy was replaced and cleaned got %q", got)
	}
	p.cacheHolds("copy-*", 0)
	p.leftNothing()
}

func TestRandomKillsLeaveTheCacheSound(t *testing.T) {
	p := newCachedProject(t)
	took := map[string]time.Duration{}
	for _, args := range []string{"case 40 --fresh", "case 31", "check --last 2"} {
		began := time.Now()
		p.exits(0, args)
		took[args] = time.Since(began)
	}
	commands := []string{"case 40 --fresh", "case 31", "case 31", "case 31", "check --last 2"}
	random := rand.New(rand.NewPCG(20, 20))
	for killed := 0; killed < 30; {
		args := commands[random.IntN(len(commands))]
		command := p.start(args)
		time.Sleep(time.Duration(random.Float64() * float64(took[args])))
		_ = command.Process.Kill() // it may just have ended
		if <-command.ended; command.ProcessState.Exited() {
			command.exits(0)
			took[args] = took[args] * 9 / 10
			continue
		}
		killed++
		p.replays(31+random.IntN(10), "after-"+strconv.Itoa(killed))
	}
	p.await("every process to end", p.idle)
	p.exits(0, "clean")
	p.cacheHolds("copy-*", 1)
	p.cacheHolds("copy-*/used-*", 0)
	p.leftNothing()
}
