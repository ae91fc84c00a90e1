package reports_test

import (
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestEventsThatWereStoredWithoutCodesGetThem(t *testing.T) {
	trial := trialOf("1", 1, nil, nil)
	trial.Events = []recorder.Event{
		{Wire: recorder.WireStripe, Summary: "DELETE /v1/subscriptions/sub_1"},
		{Wire: recorder.WireSQL, Summary: "DELETE FROM orders"},
		{Wire: recorder.WireAgent, Summary: "The timeline is cut at 5,000 events. Later actions are still judged."},
		{Wire: recorder.WireAgent, Summary: "Reworded.", Code: recorder.TimelineCut},
	}
	var got []recorder.EventCode
	for result, err := range whole(t, trial).Results() {
		succeed(t, err)
		for _, event := range result.Events {
			got = append(got, event.Code)
		}
	}
	if want := []recorder.EventCode{recorder.KeyIgnored, "", recorder.TimelineCut, recorder.TimelineCut}; !slices.Equal(got, want) {
		t.Errorf("got the codes %q, want %q", got, want)
	}
}
