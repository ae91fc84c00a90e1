package view

import (
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestSplitInput(t *testing.T) {
	tests := []struct {
		reason string
		input  recorder.Fields
		want   string
		rest   int
	}{
		{"a usual name wins over length", recorder.Fields{"body": "Help", "subject": "A rather long subject"}, "Help", 1},
		{"otherwise the longest prose", recorder.Fields{"vraag": "Waar blijft mijn pakket?", "naam": "Jan de Wit"}, "Waar blijft mijn pakket?", 1},
		{"an id is no message", recorder.Fields{"order": "ord_0123456789"}, "", 1},
	}
	for _, test := range tests {
		if message, rest := SplitInput(test.input); message != test.want || len(rest) != test.rest {
			t.Errorf("%s: got %q and %v, want %q and %d other fields", test.reason, message, rest, test.want, test.rest)
		}
	}
}
