package journal

import (
	"reflect"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

const maxDoubts = 100

// Doubt notes, once, that a service gave the agent something that may not be as it was at the case's moment.
func (j *Journal) Doubt(d recorder.Doubt) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.doubts) < maxDoubts && !slices.ContainsFunc(j.doubts, func(known recorder.Doubt) bool { return reflect.DeepEqual(known, d) }) {
		j.doubts = append(j.doubts, d)
	}
}
