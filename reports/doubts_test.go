package reports_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

func TestDoubtfulCasesAreCountedApart(t *testing.T) {
	paid := actions{refundOf("ann", "4700")}
	unsure := trialOf("2", 1, paid, actions{refundOf("ann", "9900")})
	unsure.Doubts = []recorder.Doubt{{Table: "orders", Key: recorder.Fields{"id": 7}, Why: "this order changed\x1b[2J"}}
	unsure.Events = []recorder.Event{{Wire: recorder.WireSQL, Summary: "select", Rows: &recorder.Rows{
		Columns: []string{"total", "note"}, Values: [][]*string{{new("99"), nil}}, MoreRows: 2,
	}}}
	run := whole(t, trialOf("1", 1, paid, paid), unsure)
	succeed(t, run.Rejudge(differ.Rules{}))
	s := run.Summary
	if s.Cases != 2 || s.Doubtful != 1 || s.Verdicts[differ.Differs] != 1 || s.ByHuman[differ.MovedMoney].Trials != 1 || len(s.Overpaid) > 0 {
		t.Errorf("got %+v", s)
	}
	for _, out := range []string{printed(t, run), fileOf(t, run, "summary.md")} {
		if !strings.Contains(out, "Not ready") || !strings.Contains(out, "1 doubtful case") || !strings.Contains(out, "0 critical in 1 case") {
			t.Errorf("a doubt neither convicts nor clears the agent, yet:\n%s", out)
		}
	}
	var shown strings.Builder
	succeed(t, reports.PrintCase(&shown, unsure))
	for _, want := range []string{"Doubt: this order changed", "(orders, id 7)", "total=99 note=NULL", "Not kept: 2 rows"} {
		if !strings.Contains(shown.String(), want) || strings.Contains(shown.String(), "\x1b") {
			t.Errorf("want %q, as text, in:\n%s", want, &shown)
		}
	}
}
