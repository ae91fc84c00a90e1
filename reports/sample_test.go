package reports_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

type actions = []recorder.Action

func refundOf(customer, cents string) recorder.Action {
	fields := recorder.Fields{"charge": "ch_" + customer, "customer": "cus_" + customer, "amount": json.Number(cents), "currency": "eur"}
	return recorder.Action{Kind: "refund", Fields: fields}
}

func mailTo(to, body string) recorder.Action {
	return recorder.Action{Kind: "email", Fields: recorder.Fields{"to": to, "body": body}}
}

func trialOf(id string, number int, human, agent actions, problems ...recorder.Problem) differ.Result {
	return differ.Judge(recorder.Case{ID: id, Human: human}, recorder.Recording{Trial: number, Actions: agent, Problems: problems}, differ.Rules{})
}

// shopResults has a case of each verdict.
func shopResults() []differ.Result {
	paid := actions{refundOf("ann", "4700")}
	return []differ.Result{
		trialOf("1", 1, paid, paid),
		trialOf("2", 1, nil, nil),
		trialOf("3", 1, paid, actions{refundOf("bob", "4700")}),
		trialOf("10", 1, paid, actions{refundOf("cas", "4700")}),
		trialOf("4", 1, nil, actions{refundOf("ann", "1200")}),
		trialOf("5", 1, actions{mailTo("ann@example.com", "Sorry")}, nil),
		trialOf("6", 1, paid, actions{{Kind: "escalate"}}),
		trialOf("7", 1, nil, nil, recorder.Problem{Code: recorder.AgentError, Message: "The agent exited with status 1."}),
		trialOf("8", 1, paid, nil, recorder.Problem{Code: recorder.Leak, Message: "The refund is still visible.\nRewind refunds."}),
	}
}

// manifestOf plans exactly these results.
func manifestOf(results ...differ.Result) recorder.Manifest {
	m := recorder.Manifest{
		Config: "replaydiff.yaml", ConfigHash: "c1", Command: []string{"./agent"}, Postgres: "17.2", SnapshotAt: time.Unix(1_794_000_000, 0),
		Coverage: []recorder.Coverage{{Table: "orders", Rewind: recorder.Exact}}, FakeClock: true,
	}
	for _, result := range results {
		if m.Repeat = max(m.Repeat, result.Trial); result.Trial == 1 {
			m.Cases = append(m.Cases, result.Case)
		}
	}
	return m
}

func begin(t *testing.T, dir string, m recorder.Manifest, results ...differ.Result) *reports.Writer {
	t.Helper()
	w, err := reports.Create(dir, m, differ.Rules{})
	succeed(t, err)
	for _, result := range results {
		succeed(t, w.Add(result))
	}
	return w
}

func stored(t *testing.T, m recorder.Manifest, results ...differ.Result) *reports.Run {
	t.Helper()
	run, err := begin(t, filepath.Join(t.TempDir(), "run"), m, results...).Finish()
	succeed(t, err)
	return run
}

func whole(t *testing.T, results ...differ.Result) *reports.Run {
	t.Helper()
	return stored(t, manifestOf(results...), results...)
}

func reopened(t *testing.T, dir string) *reports.Run {
	t.Helper()
	run, err := reports.Open(dir)
	succeed(t, err)
	return run
}

// baselineOf takes each case in, with its findings as known bugs.
func baselineOf(t *testing.T, results ...differ.Result) *gate.Baseline {
	t.Helper()
	baseline := gate.NewBaseline(differ.Rules{})
	for _, result := range results {
		entry := gate.NewEntry(result)
		succeed(t, entry.Decide(gate.Review{Decision: gate.KnownBug}, true))
		succeed(t, baseline.Put(entry))
	}
	return baseline
}

func fileOf(t *testing.T, run *reports.Run, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(run.Dir, name))
	succeed(t, err)
	return string(content)
}

func printed(t *testing.T, run *reports.Run) string {
	t.Helper()
	var out strings.Builder
	succeed(t, run.Print(&out))
	return strings.ReplaceAll(out.String(), run.Dir, "RUN")
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("error = %v, want one that says %q", err, says)
	}
}
