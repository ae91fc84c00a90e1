package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWorkersAndShardsChangeNothing(t *testing.T) {
	p := newFaultyProject(t)
	p.exits(0, "run --workers 1 --out one")
	p.exits(0, "accept one --baseline baseline.json --all --allow-critical")
	for i := 1; i <= 3; i++ {
		p.says(p.exits(0, fmt.Sprintf("run --baseline baseline.json --workers %d --shard %d/3 --out s%[2]d", i+1, i)), "Gate passed")
	}
	p.exits(0, "report s1 s2 s3 --out merged")
	if diff := cmp.Diff(p.fingerprints("one"), p.fingerprints("merged")); diff != "" {
		t.Errorf("(-one worker +shards with several):\n%s", diff)
	}
	p.says(p.exits(0, "gate merged --baseline baseline.json"), "no regression in 10 cases")

	p.exits(2, "gate merged --baseline missing.json")
	if summary := p.read("merged/summary.md"); strings.Contains(summary, "Gate passed") {
		t.Errorf("a gate with no baseline left the earlier pass:\n%s", summary)
	}
	p.says(p.exits(2, "gate s1 --baseline baseline.json"), "lacks cases of the baseline")
	p.says(p.exits(0, "report s1 s2 --out partial"), "it lacks [3]")
	p.says(p.exits(2, "gate partial --baseline baseline.json"), "incomplete")
	p.says(p.exits(2, "run --resume --out partial"), "lacks the shards [3]")
}

// Of four shards, the second has the id 1, the third 2, and the fourth 3.
func TestAShardAnswersForItsOwnCases(t *testing.T) {
	p := newFaultyProject(t)
	var human string
	for id := 1; id <= 3; id++ {
		const line = `{"id": "%d", "actions": [{"kind": "payout", "fields": {"account": "account %[1]d", "amount": 100, "currency": "eur"}}]}`
		human += fmt.Sprintf(line+"\n", id)
	}
	p.write("human.jsonl", human)
	p.write("agent.jsonl", strings.ReplaceAll(human, `"id"`, `"case"`))
	p.exits(0, "diff --human human.jsonl --agent agent.jsonl --out all")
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
