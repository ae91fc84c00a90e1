package reports_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

// auditedRun matched on its one case, which is an address, and showed its model an error that quotes the customer.
func auditedRun(t *testing.T) (*reports.Run, []audit.Check) {
	t.Helper()
	paid := actions{refundOf("ann", "4700")}
	trial := trialOf("ann@example.com", 1, paid, paid)
	shown := map[string]any{"name": "refund", "is_error": true, "content": privateKey}
	trial.Events = []recorder.Event{{Wire: recorder.WireModel, Detail: recorder.Fields{"tool_results": []any{shown}}}}
	run := whole(t, trial)
	checks, err := run.Audit(audit.Project{}, nil)
	succeed(t, err)
	return run, checks
}

func TestAnAuditsQuotesStayOutOfWhatIsPassedAround(t *testing.T) {
	run, checks := auditedRun(t)
	var terminal strings.Builder
	succeed(t, run.PrintAudit(&terminal, checks))
	if !strings.Contains(terminal.String(), "my vase broke") || strings.Contains(terminal.String(), "\x1b") {
		t.Errorf("want the quote as harmless text, got %q", terminal.String())
	}
	for _, name := range []string{"summary.md", "junit.xml"} {
		text := fileOf(t, run, name)
		if !strings.Contains(text, "The error is plain text") || strings.Contains(text, "vase") || strings.Contains(text, "example.com") {
			t.Errorf("%s must have the reason, and no message or address:\n%s", name, text)
		}
	}
}

func TestTheChecklistPageShowsEvidenceUntilTheRunMovesOn(t *testing.T) {
	run, audited := auditedRun(t)
	failures := len(slices.DeleteFunc(audited, func(c audit.Check) bool { return c.Result != audit.Failed }))
	tab := browsertest.New(t)
	open := func(query string) {
		tab.Open(browsertest.FileURL(filepath.Join(run.Dir, "report.html")) + query + "#page=checklist")
		tab.Wait(`document.body.dataset.ready === "true"`)
	}
	open("")
	if checks, quotes := tab.Texts(".check"), tab.Texts(".observations pre"); len(checks) != 10 || len(quotes) != 1 {
		t.Fatalf("got %d checks and the quotes %q", len(checks), quotes)
	}
	if text := browsertest.Eval[string](tab, `document.querySelector(".observations pre").textContent`); !strings.HasPrefix(text, "<b>my vase") {
		t.Errorf("the quote is %q", text)
	}

	succeed(t, run.AddDrills([]audit.Drill{{Name: "outage", Result: audit.Held}}))
	open("?again")
	if title := tab.Texts("#page h1"); len(title) != 1 || !strings.Contains(title[0], "out of date") || len(tab.Texts(".check")) != failures {
		t.Errorf("an audit from before the drill is shown as %q, and should keep only its %d failures", title, failures)
	}
	if got := tab.Texts(".answer h1"); got[0] != "Not safe to launch" {
		t.Errorf("a drill that held turned a failed audit into %q", got)
	}
}

func TestAnAuditReplacesOnlyARoleScriptThatItWrote(t *testing.T) {
	run, _ := auditedRun(t)
	run.Postgres, run.Role = "17", &recorder.Role{}
	for range 2 {
		_, err := run.Audit(audit.Project{}, nil)
		succeed(t, err)
	}
	succeed(t, os.WriteFile(filepath.Join(run.Dir, "role.sql"), []byte("-- Ours.\n"+fileOf(t, run, "role.sql")), 0o600))
	if _, err := run.Audit(audit.Project{}, nil); err == nil || !strings.HasPrefix(fileOf(t, run, "role.sql"), "-- Ours.") {
		t.Errorf("the user's own role.sql was not kept: %v", err)
	}
}
