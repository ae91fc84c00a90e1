package rows

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
)

// wantActions compares actions in a short form: kind, fields, then whichever marks are set.
func wantActions(t testing.TB, recording recorder.Recording, want ...string) {
	t.Helper()
	var got []string
	for _, a := range recording.Actions {
		fields, err := json.Marshal(a.Fields)
		must(t, err)
		line := a.Kind + " " + string(fields)
		if len(a.Generated) > 0 {
			line += fmt.Sprintf(" generated=%v", a.Generated)
		}
		switch {
		case a.Row == nil:
		case a.Row.ByTrigger:
			line += " by trigger"
		case len(a.Row.Derived) > 0:
			line += fmt.Sprintf(" derived=%v", a.Row.Derived)
		}
		if a.Row != nil && a.Row.Reverted {
			line += " reverted"
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("actions (-want +got):\n%s", diff)
	}
}
