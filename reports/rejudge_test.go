package reports_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
)

var ignoringMail = differ.Rules{Ignore: []string{"email"}}

func TestRejudgeByTheSameRulesChangesNothing(t *testing.T) {
	run := whole(t, shopResults()...)
	before := fileOf(t, run, "results.jsonl") + fileOf(t, run, "run.json")
	succeed(t, reopened(t, run.Dir).Rejudge(run.Rules))
	if after := fileOf(t, run, "results.jsonl") + fileOf(t, run, "run.json"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestRejudgeAppliesNewRulesAndForgetsTheGate(t *testing.T) {
	result := trialOf("1", 1, nil, actions{mailTo("ann@example.com", "Hello")})
	run := whole(t, result)
	_, err := run.Gate(baselineOf(t, result))
	succeed(t, err)
	if reopened(t, run.Dir).Gated.Err() != nil || junitOf(t, run).Failures != 0 {
		t.Fatal("a known bug failed the gate")
	}
	succeed(t, run.Rejudge(ignoringMail))
	got := reopened(t, run.Dir)
	if !got.Complete || got.Summary.Verdicts[differ.Match] != 1 || len(got.Rules.Ignore) != 1 {
		t.Errorf("run = %+v, want a complete one with a match and the new rules", got)
	}
	if got.Gated != nil || strings.Contains(fileOf(t, run, "summary.md"), "Gate passed") {
		t.Error("the outcome under the old rules still stands")
	}
}

func TestRejudgeLeavesADamagedRunAlone(t *testing.T) {
	run := whole(t, shopResults()...)
	overwrite(t, run, "results.jsonl", strings.Replace(fileOf(t, run, "results.jsonl"), "\n", "\n{oops\n", 1))
	before := fileOf(t, run, "results.jsonl") + fileOf(t, run, "run.json")
	refused(t, run.Rejudge(ignoringMail), "results.jsonl:2:")
	if fileOf(t, run, "results.jsonl")+fileOf(t, run, "run.json") != before {
		t.Error("the files changed")
	}
}

func TestRejudgeRefusesARunThatIsBeingWritten(t *testing.T) {
	dir := t.TempDir()
	w := begin(t, dir, manifestOf(shopResults()...), shopResults()[0])
	refused(t, reopened(t, dir).Rejudge(ignoringMail), "still being written")
	_, err := w.Finish()
	succeed(t, err)
}
