package rowcapture

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// clockSlack allows for a time that was cut or rounded to whole seconds.
const clockSlack = time.Second

// A span is the values that a sequence gave out, both ends included.
type span struct{ low, high int64 }

// An id is a value in a column.
type id struct {
	columnName
	value string
}

// novelty knows the values that no history could hold, as they were made during the case.
type novelty struct {
	journal *journal.Journal
	zone    *time.Location
	drawn   map[uint32]span
	ids     map[id]bool
	random  map[string]bool // ids that are known by their value alone, in any column
}

// learn finds the ids that the database made, then the foreign keys that hold them.
func (n *novelty) learn(writes []*entry) {
	n.ids, n.random = map[id]bool{}, map[string]bool{}
	referrers := map[id][]id{}
	var made []id
	for _, e := range writes {
		for _, name := range e.new.changedFrom(e.old) {
			c, value := e.table.Columns[name], string(e.new[name])
			this := id{columnName{e.table.Name, name}, value}
			for _, target := range c.References {
				referrers[id{target, value}] = append(referrers[id{target, value}], this)
			}
			switch {
			case len(c.References) > 0: // it names another row, whatever its default
			case n.wasDrawn(c.Sequence, value):
				made = append(made, this)
			case c.Random && e.old == nil && strings.HasPrefix(value, `"`) && !supplied(e, name):
				n.random[value] = true
			}
		}
	}
	for i := 0; i < len(made); i++ {
		if !n.ids[made[i]] {
			n.ids[made[i]] = true
			made = append(made, referrers[made[i]]...)
		}
	}
}

var lastDigits = regexp.MustCompile(`(\d+)\D*$`)

// wasDrawn also knows a number within text, such as INV-0042.
func (n *novelty) wasDrawn(sequence uint32, value string) bool {
	drawn, ok := n.drawn[sequence]
	if !ok {
		return false
	}
	if digits := lastDigits.FindStringSubmatch(value); digits != nil && strings.HasPrefix(value, `"`) {
		value = digits[1]
	}
	number, err := strconv.ParseInt(value, 10, 64)
	return err == nil && drawn.low <= number && number <= drawn.high
}

// fields names those of a change that hold a new id or the present time.
func (n *novelty) fields(c change) []string {
	var names []string
	for _, name := range c.values.columns() {
		value := string(c.values[name])
		if value == string(c.before()[name]) {
			continue // it was there before the agent came
		}
		var text string
		isText := json.Unmarshal(c.values[name], &text) == nil && text != ""
		known := n.ids[id{columnName{c.history[0].table.Name, name}, value}] || n.random[value]
		if known || isText && (n.journal.Minted(text) || n.isPresent(text)) {
			names = append(names, name)
		}
	}
	return names
}

// isPresent reports whether text is a time within the trial, on the case's clock or
// the real one. One without a zone is tried in each zone that the agent may have used.
func (n *novelty) isPresent(text string) bool {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return n.inTrial(t)
	}
	return slices.ContainsFunc([]*time.Location{n.zone, time.UTC, time.Local}, func(zone *time.Location) bool {
		t, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone)
		return err == nil && n.inTrial(t)
	})
}

func (n *novelty) inTrial(t time.Time) bool {
	length := n.journal.Now().Sub(n.journal.At())
	return slices.ContainsFunc([]time.Time{n.journal.At(), time.Now().Add(-length)}, func(start time.Time) bool {
		return t.After(start.Add(-clockSlack)) && t.Before(start.Add(length+clockSlack))
	})
}
