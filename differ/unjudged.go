package differ

import (
	"cmp"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// leaveUnjudged notes something that the verdict does not cover. Repeats are dropped.
func (j *judgement) leaveUnjudged(gaps ...recorder.Unjudged) {
	j.unjudged = append(j.unjudged, gaps...)
}

// listUnjudged returns what the replay saw, then what the judgement left out: one entry per reason, kind and field.
func (j *judgement) listUnjudged(stored []recorder.Unjudged) []recorder.Unjudged {
	order := func(x, y recorder.Unjudged) int {
		return cmp.Or(cmp.Compare(x.Reason, y.Reason), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Field, y.Field))
	}
	slices.SortStableFunc(j.unjudged, order)
	observed := slices.DeleteFunc(slices.Clone(stored), func(u recorder.Unjudged) bool { return !u.Observed })
	return append(observed, slices.CompactFunc(j.unjudged, func(x, y recorder.Unjudged) bool { return order(x, y) == 0 })...)
}
