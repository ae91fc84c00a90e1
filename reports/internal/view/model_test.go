package view

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

const modelResult = `{"usage": {"tokens": 1500}, "events": [{"wire": "model", "detail": {
	"tools": [{"type": "function", "function": {"name": "refund"}}, {"name": "look_up"}],
	"prompt": "user: Hello",
	"tool_results": [{"name": "look_up", "id": "1", "is_error": true, "content": "no such order"}],
	"reply": "I will try.",
	"tool_calls": [{"name": "refund", "id": "2", "arguments": "{\"amount\":1}"}]}}]}`

func TestModelCallsAndTokensAreShown(t *testing.T) {
	var result differ.Result
	if err := json.Unmarshal([]byte(modelResult), &result); err != nil {
		t.Fatal(err)
	}
	trial := DescribeTrial(result, recorder.Manifest{})
	want := []Fact{
		{"tools", "refund, look_up"}, {"prompt", "user: Hello"}, {"look_up failed", "no such order"},
		{"reply", "I will try."}, {"calls refund", `{"amount":1}`},
	}
	if diff := cmp.Diff(want, trial.Events[0].Detail); diff != "" {
		t.Errorf("the call (-want +got):\n%s", diff)
	}
	if !slices.Contains(trial.Facts, Fact{"Tokens", "1,500"}) {
		t.Errorf("the case's facts lack its tokens: %v", trial.Facts)
	}

	tally := differ.NewTally(differ.Rules{})
	tally.Add(result)
	tally.Add(differ.Result{Case: "2", Usage: recorder.Usage{Tokens: 500}})
	total := Fact{"Tokens", "2,000 (1,000 a case on average, at most 1,500)"}
	for _, facts := range [][]Fact{figures(tally.Summary(), Digest{}), runFacts(Data{Summary: tally.Summary()})} {
		if !slices.Contains(facts, total) {
			t.Errorf("%v lacks %v", facts, total)
		}
	}
}
