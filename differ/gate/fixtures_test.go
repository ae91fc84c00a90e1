package gate_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ/gate"
)

// The report's page has its own code for baselines, and is tested on the same cases.
func TestTheCasesSharedWithThePage(t *testing.T) {
	var shared struct {
		Files []struct {
			Reason string
			File   json.RawMessage
			Want   *gate.Baseline // nil if the file is refused
		}
		Carries []struct {
			Reason           string
			Old, Fresh, Want gate.Entry
		}
	}
	data, _ := os.ReadFile("testdata/baselines.json")
	if err := json.Unmarshal(data, &shared); err != nil || len(shared.Files) == 0 || len(shared.Carries) == 0 {
		t.Fatalf("no cases were read: %v", err)
	}
	for _, test := range shared.Files {
		got, err := gate.ParseBaseline(test.File)
		if diff := cmp.Diff(test.Want, got); diff != "" {
			t.Errorf("%s: error %v\n%s", test.Reason, err, diff)
		}
	}
	for _, test := range shared.Carries {
		baseline := gate.Baseline{Cases: []gate.Entry{test.Old}}
		if diff := cmp.Diff(test.Want, baseline.Carry(test.Fresh)); diff != "" {
			t.Errorf("%s:\n%s", test.Reason, diff)
		}
	}
}
