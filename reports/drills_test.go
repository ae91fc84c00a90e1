package reports_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

// privateKey is an idempotency key made from the customer's message.
const privateKey = "<b>my vase broke</b>\x1b[2J"

// drilledRun matched on its one case, which is an address, and then failed crash-resume on it.
func drilledRun(t *testing.T) (*reports.Run, []audit.Drill) {
	t.Helper()
	paid := actions{refundOf("ann", "4700")}
	run := whole(t, trialOf("ann@example.com", 1, paid, paid))
	drills := []audit.Drill{paidTwice("ann@example.com")}
	succeed(t, run.AddDrills(drills))
	return run, drills
}

const ledgerWrite = "insert into ledger values ($1)"

// paidTwice is crash-resume, failed on this case.
func paidTwice(id string) audit.Drill {
	paid := actions{refundOf("ann", "4700")}
	wrote := []recorder.Event{{Wire: recorder.WireSQL, Summary: ledgerWrite, Outcome: "INSERT 0 1"}}
	first := recorder.Send{Wire: recorder.WireStripe, Kind: "refund", IdempotencyKey: privateKey, Amount: 4700, Currency: "eur", Applied: true}
	second := first
	first.Fault, second.IdempotencyKey = "the agent was killed", "another"
	trial := audit.DrillEvidence{
		Clean:   recorder.Recording{Actions: paid},
		Faulted: recorder.Recording{Actions: actions{paid[0], paid[0]}, Sends: []recorder.Send{first, second}, Events: wrote},
		Starts: []audit.Start{
			{Note: "started", Sends: []recorder.Send{first}, End: audit.Killed},
			{Note: "started again", Sends: []recorder.Send{second}, End: audit.Finished},
		},
	}.Judge("crash-resume")
	trial.Case = id
	drill := audit.NewDrill("crash-resume")
	drill.Config = "other config.yaml"
	drill.Add(trial)
	return drill
}

func wantStory(t *testing.T, where, text string) {
	t.Helper()
	for _, part := range []string{
		"EUR 94.00 was paid where EUR 47.00 was due", "refund of EUR 47.00, key 1", "took effect; the agent was killed", "started again",
		"refund of EUR 47.00, key 2", "Derive the idempotency key", "--only crash-resume --case ", "--config 'other config.yaml'",
	} {
		if !strings.Contains(strings.ReplaceAll(text, "&#39;", "'"), part) {
			t.Errorf("%s lacks %q:\n%s", where, part, text)
		}
	}
}

func TestAFailedDrillTellsItsStory(t *testing.T) {
	run, drills := drilledRun(t)
	var terminal strings.Builder
	succeed(t, run.PrintDrills(&terminal, drills))
	wantStory(t, "the terminal", terminal.String())
	if !strings.Contains(terminal.String(), "my vase broke") || strings.Contains(terminal.String(), "\x1b") {
		t.Errorf("want the key as harmless text, got %q", terminal.String())
	}
	for _, name := range []string{"summary.md", "junit.xml"} {
		text := fileOf(t, run, name)
		wantStory(t, name, text)
		if strings.Contains(text, "vase") || strings.Contains(text, "example.com") {
			t.Errorf("%s holds a message or an address:\n%s", name, text)
		}
	}
	if summary := fileOf(t, run, "summary.md"); !strings.Contains(summary, "Not safe to launch") || junitOf(t, run).Failures != 1 {
		t.Errorf("a run that failed a drill looks green:\n%s", summary)
	}
}

func TestThePageOfDrills(t *testing.T) {
	run, _ := drilledRun(t)
	tab := browsertest.New(t)
	tab.Open(browsertest.FileURL(filepath.Join(run.Dir, "report.html")))
	tab.Wait(`document.getElementById("overview").textContent.includes("When it was restarted in mid-payment, the agent paid twice")`)
	tab.Click(`#tabs a[href*="page=drills"]`)
	tab.Wait(`document.querySelector(".drill[open]") !== null`)
	text := strings.Join(tab.Texts(".drill"), "\n")
	wantStory(t, "the page", text)
	if !strings.Contains(text, "<b>my vase broke</b>") {
		t.Errorf("the key is not shown as text:\n%s", text)
	}
}
