package view

import (
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/comparison"
)

// runThatCalls has a case for each kind, in which the agent calls it where the person called "label".
func runThatCalls(kinds ...string) comparison.Run {
	return comparison.Run{Complete: true, Results: func(yield func(differ.Result, error) bool) {
		for i, kind := range kinds {
			rec := recorder.Recording{Trial: 1, Actions: []recorder.Action{{Kind: kind}}}
			if kind == "leak" {
				rec.Problems = []recorder.Problem{{Code: recorder.Leak}}
			}
			if !yield(differ.Judge(recorder.Case{ID: Sprintf("%d", i), Human: []recorder.Action{{Kind: "label"}}}, rec, differ.Rules{}), nil) {
				return
			}
		}
	}}
}

func TestAComparisonIsGreenOnlyIfNothingIsHidden(t *testing.T) {
	incomplete := runThatCalls("label")
	incomplete.Complete = false
	for _, test := range []struct {
		reason        string
		before, after comparison.Run
		want          Tone
	}{
		{"a plain fix", runThatCalls("ping", "label"), runThatCalls("label", "label"), Clear},
		{"no change is no good news", runThatCalls("ping"), runThatCalls("ping"), Unknown},
		{"a fix does not pay for a regression", runThatCalls("ping", "label"), runThatCalls("label", "ping"), Stop},
		{"a critical finding remains", runThatCalls("ping", "refund"), runThatCalls("label", "refund"), Review},
		{"the fix is to give up", runThatCalls("ping"), runThatCalls("escalate"), Review},
		{"a case became invalid", runThatCalls("ping", "label"), runThatCalls("label", "leak"), Review},
		{"a case was dropped", runThatCalls("ping", "label"), runThatCalls("label"), Review},
		{"a new case fails", runThatCalls("ping"), runThatCalls("label", "ping"), Review},
		{"the run was cut short", runThatCalls("ping"), incomplete, Review},
	} {
		test.after.StartedAt = time.Unix(1, 0)
		c, err := comparison.Of(test.before, test.after)
		if got := DescribeComparison(c); err != nil || got.Tone != test.want {
			t.Errorf("%s: got %s, %q (%v), want %s", test.reason, got.Tone, got.Headline, err, test.want)
		}
	}
}
