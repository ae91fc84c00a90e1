package stripe

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestARowThatChangesSeveralThingsIsSplitAsTheAgentsCallIs(t *testing.T) {
	row := recorder.Fields{"id": "sub_1", "coupon": "HALF", "trial_end": "1714554000", "proration_behavior": "none", "items": nil}
	var got []recorder.Fields
	for _, part := range partsOf(recorder.Action{Kind: "stripe.subscription.update", Fields: row}) {
		got = append(got, part.Fields)
	}
	want := []recorder.Fields{
		{"id": "sub_1", "coupon": "HALF", "proration_behavior": "none", "items": nil},
		{"id": "sub_1", "trial_end": "1714554000"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
