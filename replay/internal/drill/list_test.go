package drill

import (
	"maps"
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
)

func TestEveryDrillHasAFaultAndAVerdict(t *testing.T) {
	faults, verdicts := slices.Sorted(maps.Keys(drills)), slices.Sorted(slices.Values(audit.DrillNames()))
	if !slices.Equal(faults, verdicts) {
		t.Errorf("there are faults for %q, and verdicts for %q", faults, verdicts)
	}
}
