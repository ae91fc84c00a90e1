package main

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// cutTo keeps a run's first results, as if it had been killed.
func (p *faultyProject) cutTo(dir string, count int) {
	lines := strings.SplitAfter(p.read(dir+"/results.jsonl"), "\n")
	p.write(dir+"/results.jsonl", strings.Join(lines[:count], ""))
}

func TestResumeNeverMixesTwoRuns(t *testing.T) {
	p := newFaultyProject(t)
	p.exits(0, "run --last 2 --repeat 2 --workers 1 --out out")
	p.exits(0, "accept out --baseline baseline.json --all --allow-critical")
	p.exits(0, "gate out --baseline baseline.json")
	p.cutTo("out", 1)
	before := p.read("out/results.jsonl")

	for what, edit := range map[string][3]string{
		"config":        {"replaydiff.yaml", "timeout: 2m", "timeout: 3m"},
		"agent command": {"replaydiff.yaml", "[sh, agent.sh]", "[sh, agent.sh, new]"},
		"snapshot":      {"source.sql", "'Ticket '", "'Letter '"},
	} {
		p.replace(edit[0], edit[1], edit[2])
		p.says(p.exits(2, "run --resume --out out --baseline baseline.json"), "started with a different "+what)
		p.replace(edit[0], edit[2], edit[1])
	}
	for _, flag := range []string{"--repeat 3", "--last 5", "--shard 1/2", "--case 31"} {
		p.says(p.exits(2, "run --resume --out out "+flag), "started with a different "+strings.Fields(flag)[0])
	}
	if p.read("out/results.jsonl") != before || strings.Contains(p.read("out/summary.md"), "Gate passed") {
		t.Errorf("the refusals changed the results, or left a pass:\n%s", p.read("out/summary.md"))
	}

	// The stored trial of case 40 had an extra payout, which these rules ignore.
	p.replace("replaydiff.yaml", `["db.notes.*"]`, `["db.notes.*", payout]`)
	p.says(p.exits(0, "run --resume --workers 1 --out out"), "3 of 4 left")
	if got, want := strings.Join(p.judged("out"), ", "), "39 match, 39 match, 40 match, 40 match"; got != want || !p.open("out").Complete {
		t.Errorf("got %s, want a complete run of %s", got, want)
	}
}

func TestResumeOnALiveSource(t *testing.T) {
	p := newFaultyProject(t)
	source := pgtest.New(t, p.read("source.sql"))
	p.env = append(p.env, "SOURCE="+source.URL())
	p.replace("replaydiff.yaml", "dump: source.sql", `url: "${SOURCE}"`)
	p.exits(0, "run --workers 1 --out out")
	p.cutTo("out", 4)

	pgtest.Exec(t, source.Conn, "update payouts set amount = 50 where ticket_id = 31")
	p.says(p.exits(2, "run --resume --out out"), "have changed in the source")

	// A newer case is none of this run's.
	pgtest.Exec(t, source.Conn, "update payouts set amount = 100; insert into tickets values (41, '2024-07-01 09:00Z', 'New')")
	p.exits(0, "run --resume --workers 2 --out out")
	p.holdsNewest("out", 10)
	p.says(strings.Join(p.open("out").Warnings, "\n"), "resumed on a new copy of the live source")
}
