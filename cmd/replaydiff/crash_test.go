package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var (
	kills    = flag.Int("kills", 2, "how often TestRandomKills kills a run")
	killDemo = flag.Bool("kill-demo", false, "run TestRandomKills on the demo's 200 cases")
)

func TestAKilledRunKeepsItsResults(t *testing.T) {
	p := newFaultyProject(t)
	killIn := func(id, args string) {
		run, release := p.startHeld(id, args)
		p.check(run.Process.Kill())
		run.exits(-1)
		p.await("the server and the agent to end by themselves", p.idle)
		release()
	}
	killIn("35", "run --workers 1 --out out")
	p.holdsNewest("out", 5)

	five := p.read("out/results.jsonl")
	p.write("out/results.jsonl", five+`{"case":"35","trial":1,"verdict":"match"}`) // it lacks its line feed
	p.write("out/.report.html.1.tmp", "half a page")
	killIn("35", "run --workers 1 --out out --resume")
	p.holdsNewest("out", 5)

	p.says(p.exits(0, "run --workers 1 --out out --resume"), "5 of 10 left")
	p.holdsNewest("out", 10)
	if got, want := strings.Join(strings.Fields(p.read("calls")), " "), "40 39 38 37 36 35 35 35 34 33 32 31"; got != want {
		t.Errorf("the agent was called for %s, want %s", got, want)
	}
	if !strings.HasPrefix(p.read("out/results.jsonl"), five) || exists(p.path("out/.report.html.1.tmp")) {
		t.Error("the first five results changed, or a temporary file was left")
	}
	p.leftNothing()
}

func TestCtrlCAndResumeWithoutAFolder(t *testing.T) {
	p := newFaultyProject(t)
	p.says(p.exits(2, "run --resume"), "holds no incomplete run")
	run, _ := p.startHeld("37", "run --workers 1")
	p.check(run.Process.Signal(os.Interrupt))
	p.says(run.exits(2), "interrupted", "run --resume --out .replaydiff/runs/")
	p.leftNothing()
	runs, err := os.ReadDir(p.path(".replaydiff/runs"))
	p.check(err)
	dir := ".replaydiff/runs/" + runs[0].Name()
	p.holdsNewest(dir, 3)

	p.write("other.yaml", p.read("replaydiff.yaml"))
	p.says(p.exits(2, "run --resume --config other.yaml"), "holds no incomplete run of other.yaml")
	p.says(p.exits(0, "run --resume --workers 1"), "7 of 10 left")
	p.holdsNewest(dir, 10)
	p.says(p.exits(2, "run --resume"), "holds no incomplete run")
}

// Each kill is followed by --resume, which may be killed in its turn. A run that gets to its end is compared, and a new one begun.
func TestRandomKills(t *testing.T) {
	p := newFaultyProject(t)
	first, reference, workers := "run --workers 2 --out unbroken", "unbroken", " --workers 2"
	if *killDemo {
		first, reference, workers, p.dir = "demo --out .", ".", "", t.TempDir()
	}
	began, unbroken := time.Now(), p.start(first)
	p.await("the first result", func() bool { return unbroken.over() || p.finished(reference) > 0 })
	startUp := time.Since(began)
	unbroken.exits(0)
	want := p.fingerprints(reference)

	random, runs, killed := rand.New(rand.NewPCG(8, 8)), 0, 0
	for ; killed < *kills; runs++ {
		dir := fmt.Sprint("run-", runs)
		for {
			before, run := p.finished(dir), p.start("run --resume --out "+dir+workers)
			// One kill in three comes during the start, and the others after some more results.
			results, delay := min(before+1+random.IntN(len(want)/2), len(want)), 50*time.Millisecond
			if killed%3 == 1 {
				results, delay = 0, startUp
			}
			if killed < *kills && before < len(want) {
				p.await("the moment to kill", func() bool { return run.over() || p.finished(dir) >= results })
				time.Sleep(time.Duration(random.Float64() * float64(delay)))
				before = p.finished(dir)
				_ = run.Process.Kill() // it may just have ended
			}
			if <-run.ended; run.ProcessState.Exited() {
				run.exits(0)
				break
			}
			killed++
			after := p.finished(dir)
			if t.Logf("kill %d left %s with %d of %d results", killed, dir, after, len(want)); after < before {
				t.Fatalf("it had %d", before)
			}
		}
		if diff := cmp.Diff(want, p.fingerprints(dir)); diff != "" {
			t.Errorf("%s (-unbroken +resumed):\n%s", dir, diff)
		}
		if diff := cmp.Diff(p.open(reference).Summary.Verdicts, p.open(dir).Summary.Verdicts); diff != "" || !p.open(dir).Complete {
			t.Errorf("%s is incomplete, or has other totals:\n%s", dir, diff)
		}
	}
	p.exits(0, "clean")
	p.leftNothing()
}

func (p *faultyProject) finished(dir string) int {
	return strings.Count(p.read(dir+"/results.jsonl"), "\n")
}

// fingerprints gives each case's verdict and findings. A case that has two results has both.
func (p *faultyProject) fingerprints(dir string) map[string][]string {
	p.Helper()
	cases := map[string][]string{}
	for result, err := range p.open(dir).Results() {
		p.check(err)
		cases[result.Case] = append(cases[result.Case], string(result.Verdict))
		for _, finding := range result.Findings {
			cases[result.Case] = append(cases[result.Case], string(finding.Code)+" "+finding.Fingerprint)
		}
	}
	return cases
}
