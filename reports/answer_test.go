package reports_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/reports"
	"github.com/replaydiff/replaydiff/reports/review"
)

func served(t *testing.T, run *reports.Run, baseline string) (url string) {
	t.Helper()
	server, err := review.Listen(run, review.Options{Baseline: baseline, Author: "reviewer"})
	succeed(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		succeed(t, <-done)
	})
	return server.URL()
}

func allHeld() (drills []audit.Drill) {
	for _, name := range slices.DeleteFunc(audit.DrillNames(), audit.DrillNeedsApp) {
		drills = append(drills, audit.Drill{Name: name, Result: audit.Held})
	}
	return drills
}

// TestOneAnswerOnTheWayToALaunch keeps a review open while drills and audits end elsewhere.
func TestOneAnswerOnTheWayToALaunch(t *testing.T) {
	tab := browsertest.New(t)
	tab.AllowFailedRequests() // the page goes on asking a server that has ended
	paid := actions{refundOf("ann", "4700")}
	run := whole(t, trialOf("1", 1, paid, paid), trialOf("2", 1, actions{mailTo("ann@example.com", "Sorry")}, nil))
	path := filepath.Join(t.TempDir(), "baseline.json")
	url := served(t, run, path)
	wantAnswer := func(want string) {
		t.Helper()
		tab.Open(url)
		tab.Wait("document.body.dataset.ready")
		now := reopened(t, run.Dir)
		succeed(t, now.UseBaseline(path))
		shown := tab.Texts(".answer :is(h1, li)")
		if shown[0] != want {
			t.Fatalf("the page answers %q, want %q", shown, want)
		}
		for _, line := range shown {
			if terminal, summary := printed(t, now), fileOf(t, now, "summary.md"); !strings.Contains(terminal, line) || !strings.Contains(summary, line) {
				t.Errorf("the page says %q, and these do not both:\n%s\n%s", line, terminal, summary)
			}
		}
	}
	wantAnswer("Not ready")
	tab.Press("Mf")
	tab.Wait(`document.querySelector("#case h1")`)
	tab.Press("a")
	tab.Wait(`document.querySelector("#progress").textContent === "2 of 2 read" && document.querySelector("#saved").textContent === "Saved"`)
	wantAnswer("Not ready")

	succeed(t, reopened(t, run.Dir).AddDrills(allHeld()))
	baseline, err := reports.ReadBaseline(path)
	succeed(t, err)
	checks, err := reopened(t, run.Dir).Audit(audit.Project{}, baseline)
	succeed(t, err)
	waivers := map[string]string{}
	for _, check := range checks {
		if check.Result != audit.Passed && check.Name != "drills" && check.Name != "reviewed" {
			waivers[check.Name] = "The sample has no agent."
		}
	}
	_, err = reopened(t, run.Dir).Audit(audit.Project{Waive: waivers}, baseline)
	succeed(t, err)
	wantAnswer("Ready to launch")

	succeed(t, reopened(t, run.Dir).AddDrills([]audit.Drill{paidTwice("1")}))
	wantAnswer("Not safe to launch")
	if tabs := tab.Texts("#tabs a"); !slices.Contains(tabs, "Drills") {
		t.Errorf("the tabs are %q", tabs)
	}
}

func TestOnePrintoutHoldsAllThatIsSigned(t *testing.T) {
	tab := browsertest.New(t)
	tab.AllowFailedRequests()
	run := whole(t, trialOf("1", 1, actions{mailTo("ann@example.com", "Sorry")}, nil))
	first, second := paidTwice("1"), paidTwice("1")
	second.Name, second.Cure = "outage", "A cure of its own."
	succeed(t, run.AddDrills([]audit.Drill{first, second}))
	_, err := run.Audit(audit.Project{}, nil)
	succeed(t, err)
	tab.Open(served(t, run, filepath.Join(t.TempDir(), "baseline.json")) + "#case=1")
	tab.Wait("document.body.dataset.ready")
	tab.Press("b")
	tab.Click(`#tabs a[href*="page=checklist"]`)
	tab.Wait(`document.querySelector("#page .check")`)

	paper := tab.Printed()
	for _, part := range []string{
		"Not safe to launch", "0 critical in 1 case", "./agent", "6 Nov 2026", first.Cure, second.Cure, "Launch checklist: ", "Known bug", "reviewer",
	} {
		if !strings.Contains(paper, part) {
			t.Errorf("the printout lacks %q:\n%s", part, paper)
		}
	}
}

func TestAChecksEvidenceLeadsToItsDrill(t *testing.T) {
	run, _ := drilledRun(t)
	_, err := run.Audit(audit.Project{}, nil)
	succeed(t, err)
	tab := browsertest.New(t)
	tab.Open(browsertest.FileURL(filepath.Join(run.Dir, "report.html")) + "#page=checklist")
	tab.Wait("document.body.dataset.ready")
	tab.Wait(fmt.Sprintf("document.querySelector(%q).click() ?? true", `.observations a[href*="crash-resume"]`))
	tab.Wait(`document.querySelector("#page h1").textContent.startsWith("Drills")`)
	blamed := tab.Texts(`#page .drill[open] .step[data-blamed="duplicate"] > code`)
	if len(blamed) != 1 || !strings.Contains(blamed[0], "key 2") {
		t.Errorf("want the second refund alone marked as a duplicate, got %q", blamed)
	}
	if sql := tab.Texts(`#page .drill[open] .step[data-wire="sql"] > code`); !slices.Equal(sql, []string{ledgerWrite}) {
		t.Errorf("the drill's SQL is %q", sql)
	}
}
