package audit

import (
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestOnlyTheSameUpdateOfATicketIsARepeat(t *testing.T) {
	var sends []recorder.Send
	for _, digest := range []string{"tag", "close", "close"} {
		sends = append(sends, recorder.Send{Kind: kinds.TicketUpdate, Digest: digest, Applied: true})
	}
	e := DrillEvidence{Clean: recorder.Recording{Sends: sends[1:2]}, Starts: []Start{{Sends: sends}}}
	if got := e.explained("")[0].Repeats; !slices.Equal(got, []int{2}) {
		t.Errorf("got %v, want only the second close", got)
	}
}
