package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWorkersAndShardsChangeNothing(t *testing.T) {
	p := newFaultyProject(t)
	p.exits(0, "run --last 32 --workers 1 --out one")
	p.exits(0, "run --last 32 --workers 16 --out sixteen")
	p.exits(0, "accept one --baseline baseline.json --all --allow-critical")
	for i := 1; i <= 4; i++ {
		p.says(p.exits(0, fmt.Sprintf("run --baseline baseline.json --workers %d --shard %[1]d/4 --out s%[1]d", i)), "Gate passed")
	}
	p.exits(0, "report s1 s2 s3 s4 --out merged")
	for _, dir := range []string{"sixteen", "merged"} {
		if diff := cmp.Diff(p.fingerprints("one"), p.fingerprints(dir)); diff != "" {
			t.Errorf("%s (-one worker +got):\n%s", dir, diff)
		}
	}
	p.says(p.exits(0, "gate merged --baseline baseline.json"), "no regression in 32 cases")

	p.exits(2, "gate merged --baseline missing.json")
	if summary := p.read("merged/summary.md"); strings.Contains(summary, "Gate passed") {
		t.Errorf("a gate with no baseline left the earlier pass:\n%s", summary)
	}
	p.says(p.exits(2, "gate s1 --baseline baseline.json"), "lacks cases of the baseline")
	p.says(p.exits(0, "report s1 s2 s4 --out partial"), "it lacks [3]")
	p.says(p.exits(2, "gate partial --baseline baseline.json"), "incomplete")
	p.says(p.exits(2, "run --resume --out partial"), "lacks the shards [3]")
}

// Of four shards, the second has the id 1, the third 2, and the fourth 3.
func TestAShardAnswersForItsOwnCases(t *testing.T) {
	p := newFaultyProject(t)
	p.exits(0, "run --case 1 --case 2 --case 3 --out all")
	p.exits(0, "accept all --baseline baseline.json --all")
	p.write("case-1.sh", "pay 5")
	p.replace("replaydiff.yaml", "from tickets", "from tickets where id <> 2")

	p.says(p.exits(0, "run --baseline baseline.json --shard 1/4 --out empty"), "no regression in 0 cases")
	p.says(p.exits(1, "run --baseline baseline.json --shard 2/4 --out worse"), "Gate failed")
	p.says(p.exits(2, "run --baseline baseline.json --shard 3/4 --out gone"), "lacks cases of the baseline: 2")
	for _, bad := range []string{"0/4", "5/4", "2", "a/b", "1/2/3", "-1/4"} {
		p.says(p.exits(2, "run --shard="+bad), "must be I/N")
	}
}
