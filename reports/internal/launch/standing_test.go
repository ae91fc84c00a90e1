package launch

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/replaydiff/replaydiff/differ/gate"
)

func TestStandings(t *testing.T) {
	var tests []struct {
		Reason   string
		Case     gate.Entry
		Stored   *gate.Entry
		Doubtful bool
		Critical []string
		Want     struct {
			Code         Code
			IsNew, Fixed bool
		}
	}
	data, err := os.ReadFile("testdata/reviews.json")
	if err != nil || json.Unmarshal(data, &tests) != nil || len(tests) == 0 {
		t.Fatalf("the fixtures cannot be read: %v", err)
	}
	for _, test := range tests {
		var baseline gate.Baseline
		if test.Stored != nil {
			baseline.Cases = []gate.Entry{*test.Stored}
		}
		got := Case{Entry: test.Case, Doubtful: test.Doubtful, Critical: test.Critical}.against(&baseline)
		if want := (standing{test.Want.Code, test.Want.IsNew, test.Want.Fixed}); got != want {
			t.Errorf("%s: got %+v, want %+v", test.Reason, got, want)
		}
	}
}
