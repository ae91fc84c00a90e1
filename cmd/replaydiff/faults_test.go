package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// onSmallDisk runs a script in a mount namespace in which dir is a small tmpfs.
func (p *faultyProject) onSmallDisk(dir, size, script string) *started {
	flags := []string{"--mount"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-current-user", "--keep-caps")
	}
	flags = append(flags, "sh", "-c", `mount -t tmpfs -o "size=$1" small "$0" && eval "$2"`, dir, size)
	unshare := needs.Program(p, "unshare")
	if out, err := exec.CommandContext(p.Context(), unshare, append(flags, "true")...).CombinedOutput(); err != nil {
		needs.Missing(p, "this test needs a mount namespace: "+string(out))
	}
	return p.startProgram(unshare, append(flags, script)...)
}

func TestAFullDiskUnderTheRunFolder(t *testing.T) {
	p := newFaultyProject(t)
	p.check(os.Mkdir(p.path("disk"), 0o700))
	p.write("case-36.sh", "rm case-36.sh; cat /dev/zero >disk/filler || true; seq 5000") // the log makes its line too long to fit
	run := p.onSmallDisk(p.path("disk"), "1m", "replaydiff run --workers 1 --out disk/out; status=$?; cp -r disk/out out; exit $status")
	p.says(run.exits(2), "store the result of case 36", "no space left on device", "--resume")
	p.holdsNewest("out", 4)
	p.leftNothing()
	if strings.HasSuffix(p.read("out/results.jsonl"), "\n") {
		t.Error("the last line was not cut")
	}
	p.exits(0, "run --resume --workers 1 --out out")
	p.holdsNewest("out", 10)
}

func TestAFullDiskUnderTheServerIsNotTheAgentsFault(t *testing.T) {
	const fill = `cat /dev/zero >"$TMPDIR/filler" || true; `
	for name, test := range map[string]struct{ fault, says string }{
		"the server cannot write, and then there is room again": {
			fill + `sql -c "insert into notes (body) select n from generate_series(1, 2000) n" || { rm "$TMPDIR/filler"; exit 1; }`,
			"the throwaway server failed the agent",
		},
		// On this case the human did nothing, so the lost line would make it a match.
		"the agent cannot declare its action, and does not notice": {fill + "pay 100 || exit 0", "is full"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newFaultyProject(t)
			p.write("case-36.sh", test.fault)
			run := p.onSmallDisk(p.temp, "160m", `replaydiff run --workers 1 --out out; status=$?; ls -A "$TMPDIR" >left; exit $status`)
			p.says(run.exits(2), test.says)
			p.holdsNewest("out", 4)
			if left := p.read("left"); left != "" {
				t.Errorf("left behind: %s", left)
			}
		})
	}
}

func TestADeadServerIsNotTheAgentsFault(t *testing.T) {
	p := newFaultyProject(t)
	run, release := p.startHeld("36", "run --workers 1 --out out")
	files, err := filepath.Glob(filepath.Join(p.temp, "*", "*", "data", "postmaster.pid"))
	if len(files) != 1 {
		t.Fatalf("found the servers %s: %v", files, err)
	}
	text, err := os.ReadFile(files[0])
	p.check(err)
	pid, err := strconv.Atoi(strings.Fields(string(text))[0])
	p.check(err)
	p.check(syscall.Kill(pid, syscall.SIGKILL))
	release()
	p.says(run.exits(2), "the throwaway PostgreSQL server has stopped")
	p.holdsNewest("out", 4)
	p.leftNothing()
}

func TestTwoRunsAtOnce(t *testing.T) {
	p := newFaultyProject(t)
	first, release := p.startHeld("37", "run --workers 1 --out first")
	p.says(p.exits(2, "run --out first"), "already holds a run")
	p.says(p.exits(2, "run --out first --resume"), "still being written")
	p.says(p.exits(2, "report first"), "still being written")
	p.says(p.exits(0, "clean"), "Nothing was left behind")

	// Both find the folder free, and only one may get it.
	a, b := p.start("run --workers 1 --out second"), p.start("run --workers 1 --out second")
	<-a.ended
	if !a.ProcessState.Success() {
		a, b = b, a
	}
	a.exits(0)
	b.exits(2)
	p.holdsNewest("second", 10)

	release()
	first.exits(0)
	p.holdsNewest("first", 10)
	p.leftNothing()
}

func TestAnUnrulyAgentSpoilsNoOtherCase(t *testing.T) {
	p := newFaultyProject(t)
	p.write("case-39.sh", "(sleep 600 & sleep 600) &")
	p.write("case-38.sh", "yes | head -c 50000000")
	p.write("case-37.sh", `pay 100
		{ echo "begin; insert into notes (body) values ('open'); lock table notes in row exclusive mode;"; echo '\! touch begun'; sleep 600; } | sql &
		until [ -e begun ]; do sleep 0.05; done; exit 0`)
	p.exits(0, "run --workers 1 --out out")
	p.holdsNewest("out", 10)
	p.says(p.read("out/results.jsonl"), "the log is cut here: the agent printed 50000000 bytes")
	for result := range p.open("out").Results() {
		if len(result.Log) > 256<<10 {
			t.Errorf("case %s has a log of %d bytes", result.Case, len(result.Log))
		}
	}

	// This is a run of its own, since on a busy machine no other case could be sure to meet the timeout.
	p.replace("replaydiff.yaml", "timeout: 2m", "timeout: 300ms")
	p.write("case-40.sh", "trap '' TERM INT; sleep 600 & sleep 600")
	p.exits(2, "run --case 40 --out hung")
	if diff := cmp.Diff([]string{"40 error timeout"}, p.judged("hung")); diff != "" {
		t.Error(diff)
	}
	p.leftNothing()
}
