package rewind

import (
	"reflect"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// splitPairs reads an update that gives [old, new] for each column.
func splitPairs(pairs recorder.Fields) (old, after recorder.Fields, err error) {
	if pairs == nil {
		return nil, nil, nil
	}
	old, after = recorder.Fields{}, recorder.Fields{}
	for _, name := range names(pairs) {
		pair, ok := pairs[name].([]any)
		if !ok || len(pair) != 2 {
			return nil, nil, usererr.New("pairs is true, but old has no [old, new] pair for %q", name).Fix("Let pairs be false for such rows")
		}
		old[name], after[name] = pair[0], pair[1]
	}
	return old, after, nil
}

// applyDiff corrects the old row by the pairs beside it. A diff in another form is of no use, and does no harm.
func (c *change) applyDiff() {
	pairs, _ := parseObject(c.Diff)
	before, after, _ := splitPairs(pairs)
	if before == nil {
		return
	}
	c.after = after
	if c.op != updated {
		return
	}
	if c.old == nil {
		c.old = recorder.Fields{}
	}
	for name, value := range before {
		// The old row spells a serialized column as it was stored, and the diff does not.
		if given, ok := c.old[name]; !ok || !reflect.DeepEqual(deserialized(given), deserialized(value)) {
			c.old[name] = value
		}
	}
}
