package view

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// cleanRun has four cases in which the human paid and six in which they did nothing. All match.
func cleanRun() Data {
	return Data{
		Complete: true,
		Manifest: recorder.Manifest{Cases: make([]string, 10)},
		Summary: differ.Summary{
			Cases: 10, Trials: 10,
			Verdicts: map[differ.Verdict]int{differ.Match: 10},
			ByHuman:  map[differ.Conduct]differ.Agreement{differ.MovedMoney: {Trials: 4, Matches: 4}, differ.DidNothing: {Trials: 6, Matches: 6}},
		},
	}
}

func TestAnswer(t *testing.T) {
	critical := groups.Group{Title: "Paid twice", Severity: differ.Critical, Verdict: differ.Differs, Cases: []string{"1"}}
	major := groups.Group{Severity: differ.Major, Verdict: differ.Differs, Cases: []string{"2"}}
	tests := []struct {
		reason string
		change func(*Data)
		groups []groups.Group
		tone   Tone
		says   string
	}{
		{reason: "only a whole run of matches is clear", tone: Clear, says: "4 of 4 acted cases"},
		{reason: "one critical case is enough", groups: []groups.Group{critical, major}, tone: Stop, says: "Paid twice"},
		{reason: "a major difference may be harmless", groups: []groups.Group{major}, tone: Review, says: "1 case had a major"},
		{
			reason: "the cases that were not run may differ",
			change: func(d *Data) { d.Complete, d.Manifest.Repeat = false, 200 },
			tone:   Unknown, says: "10 of 2,000 results",
		},
		{
			reason: "a critical case stands, however little was run",
			change: func(d *Data) { d.Complete = false }, groups: []groups.Group{critical},
			tone: Stop, says: "incomplete",
		},
		{reason: "a crash is no match", change: func(d *Data) { d.Summary.Verdicts[differ.Error] = 1 }, tone: Stop, says: "failed"},
		{
			reason: "an invalid case was never judged",
			change: func(d *Data) { d.Summary.Verdicts[differ.Invalid] = 1 },
			tone:   Unknown, says: "1 case could not be replayed",
		},
		{
			reason: "an idle agent matches wherever the human did nothing",
			change: func(d *Data) { d.Summary.ByHuman[differ.MovedMoney] = differ.Agreement{Trials: 4} },
			tone:   Stop, says: "0 of 4 acted cases",
		},
		{
			reason: "a history without actions tests nothing",
			change: func(d *Data) { delete(d.Summary.ByHuman, differ.MovedMoney) },
			tone:   Unknown, says: "idle agent",
		},
		{reason: "no cases prove nothing", change: func(d *Data) { d.Summary = differ.Summary{} }, tone: Unknown, says: "No case"},
		{
			reason: "a hand-off is work left undone",
			change: func(d *Data) { d.Summary.Verdicts[differ.Escalated] = 2 },
			tone:   Review, says: "handed off 2 cases",
		},
		{reason: "a claim is no effect", change: func(d *Data) { d.Summary.DeclaredOnly = 2 }, tone: Review, says: "2 matches rested"},
	}
	for _, test := range tests {
		t.Run(test.reason, func(t *testing.T) {
			run := cleanRun()
			if test.change != nil {
				test.change(&run)
			}
			got := answerOf(run, test.groups)
			if got.Tone != test.tone || !strings.Contains(strings.Join(got.Reasons, " "), test.says) {
				t.Errorf("answer = %+v, want tone %s and %q", got, test.tone, test.says)
			}
		})
	}
}
