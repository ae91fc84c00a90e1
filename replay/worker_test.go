package replay

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnIdleWorkerTakesTheNextJobUnlessSharesAreFixed(t *testing.T) {
	for fixed, want := range map[bool][]int{false: {2, 3, 4, 5}, true: {2, 4}} {
		queues := deal([]int{1, 2, 3, 4, 5}, 2, fixed)
		<-queues[0] // and stays busy with it
		var got []int
		for job := range queues[1] {
			got = append(got, job)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with fixed = %t, the second worker's jobs (-want +got):\n%s", fixed, diff)
		}
	}
}
