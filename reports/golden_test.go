package reports_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
		succeed(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	succeed(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, diff)
	}
}

func TestGoldenRun(t *testing.T) {
	run := whole(t, shopResults()...)
	golden(t, "run/terminal.txt", printed(t, run))
	golden(t, "run/summary.md", fileOf(t, run, "summary.md"))
	golden(t, "run/junit.xml", fileOf(t, run, "junit.xml"))
}

// Case 1 broke in one trial, 2 was fixed, 3 has a known bug, 4 is flaky, and 5 is now handed off.
func TestGoldenGate(t *testing.T) {
	paid, wrong, mailed := actions{refundOf("ann", "4700")}, actions{refundOf("ann", "470")}, actions{mailTo("ann@example.com", "Sorry")}
	var results []differ.Result
	for number := 1; number <= 3; number++ {
		results = append(results,
			trialOf("1", number, paid, map[int]actions{1: paid, 2: wrong, 3: paid}[number]),
			trialOf("2", number, paid, paid),
			trialOf("3", number, paid, wrong),
			trialOf("4", number, nil, map[int]actions{3: mailed}[number]),
			trialOf("5", number, paid, actions{{Kind: "escalate"}}),
		)
	}
	run := whole(t, results...)
	outcome, err := run.Gate(baselineOf(t,
		trialOf("1", 1, paid, paid), trialOf("2", 1, paid, wrong), trialOf("3", 1, paid, wrong),
		trialOf("4", 1, nil, nil), trialOf("5", 1, paid, paid),
	))
	succeed(t, err)
	var out strings.Builder
	succeed(t, run.PrintGate(&out, outcome))
	golden(t, "gate/terminal.txt", out.String())
	golden(t, "gate/summary.md", fileOf(t, run, "summary.md"))
	golden(t, "gate/junit.xml", fileOf(t, run, "junit.xml"))
}

func TestGoldenCase(t *testing.T) {
	c := recorder.Case{
		ID: "4711", At: time.Unix(1_793_000_000, 0), HandledBy: "night shift",
		Input: recorder.Fields{"order": "A-88", "body": "The lid is cracked.\n\nCan I have my money back?"},
		Human: actions{refundOf("ann", "4700"), mailTo("ann@example.com", "Sorry.\nIt is on its way.")},
	}
	recording := recorder.Recording{
		Trial: 1, Log: "refunding\ndone\n",
		Actions: actions{
			refundOf("ann", "470"), mailTo("ann@example.com", "Done."),
			{Kind: "db.audit.insert", Fields: recorder.Fields{"op": "refund"}, Row: &recorder.Row{ByTrigger: true}},
		},
		Events: []recorder.Event{
			{Millis: 3, Wire: recorder.WireSQL, Summary: "select *\n  from staff", Outcome: "permission denied", Failed: true},
			{Millis: 1250, Wire: recorder.WireStripe, Summary: "POST /v1/refunds", Outcome: "200", Detail: recorder.Fields{"charge": "ch_ann"}},
		},
	}
	var out strings.Builder
	succeed(t, reports.PrintCase(&out, differ.Judge(c, recording, differ.Rules{})))
	golden(t, "case.txt", out.String())
}
