package view

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

func TestEveryReasonDrillAndCheckHasWords(t *testing.T) {
	for _, code := range (launch.Facts{}).Codes() {
		if text := reasonText(Data{}, launch.Reason{Code: code}, nil); code != launch.DrillFailed && (text == "" || strings.Contains(text, "{")) {
			t.Errorf("the reason %s reads %q", code, text)
		}
	}
	for _, name := range audit.DrillNames() {
		if drillTitles[name] == "" {
			t.Errorf("drillTitles lacks %s", name)
		}
	}
	list, err := audit.Answer(audit.Facts{Results: func(func(differ.Result, error) bool) {}})
	if err != nil || len(list.Checks) != len(checkTitles) {
		t.Fatalf("got %d checks for %d titles: %v", len(list.Checks), len(checkTitles), err)
	}
	for _, check := range list.Checks {
		if checkTitles[check.Name] == "" {
			t.Errorf("checkTitles lacks %s", check.Name)
		}
	}
}

func TestTheBoundIsRoundedUp(t *testing.T) {
	for cases, want := range map[int]string{
		200:    "0 critical in 200 cases: fewer than 1.5 in 100, with 95% confidence.",
		58:     "0 critical in 58 cases: fewer than 5.1 in 100, with 95% confidence.",
		10_000: "0 critical in 10,000 cases: fewer than 0.03 in 100, with 95% confidence.",
	} {
		if got := proofOf(make([]launch.Case, cases))[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
