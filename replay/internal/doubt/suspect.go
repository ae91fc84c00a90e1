package doubt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// A suspect is a row that is unsure for some moments.
type suspect struct {
	past.Change
	table      *catalog.Table
	references []reference
	// columns are those that an update changed, and ownCase is the case whose own row this is.
	columns []string
	ownCase string
	// asToday is set where no source has the table's changes. At is then the row's own latest timestamp.
	asToday, hiddenIfNew bool
	created              time.Time
	// trusted is set for a supposed update in a table that is only added to.
	trusted bool
}

func (s *Rewound) unsure(row *suspect) bool {
	at := s.c.At
	if row.ownCase == s.c.ID || row.trusted {
		return false
	}
	if !row.asToday {
		return row.Unsure(at) && !s.isThePersons(row)
	}
	if untouched := s.untouched[row.table]; untouched != nil && !untouched[rowName(row.Key)] {
		return false
	}
	return row.At.After(at) && (!row.hiddenIfNew || !row.created.After(at))
}

func (s *Rewound) inWindow(moment time.Time) bool {
	return moment.After(s.c.At) && !moment.After(s.c.End)
}

func (s *Rewound) changedAtWork(row *suspect) bool {
	return row.asToday && (s.inWindow(row.At) || s.inWindow(row.created))
}

// isThePersons goes by their actions on the row. Where the history has none for the table, it goes by the change's time.
func (s *Rewound) isThePersons(row *suspect) bool {
	if !s.Described[row.table] {
		return len(s.c.Human) > 0 && !row.Undated && s.inWindow(row.At)
	}
	set, acted := map[string]bool{}, false
	for _, action := range s.c.Human {
		sameOp := action.Kind == kinds.Row(row.table.Name(), string(row.Op))
		if sameOp && row.isAimedAt(action) {
			acted = true
			for name := range action.Fields {
				set[name] = true
			}
		}
	}
	return acted && !slices.ContainsFunc(row.columns, func(name string) bool { return !set[name] })
}

// isAimedAt takes an insert that gives no key to be aimed at a new row with the same foreign keys.
func (row *suspect) isAimedAt(action recorder.Action) bool {
	given := recorder.Fields{}
	for name := range maps.Keys(row.Key) {
		given[name] = action.Fields[name]
	}
	if row.Op != past.Insert || !slices.Contains(slices.Collect(maps.Values(given)), nil) {
		return rowName(given) == rowName(row.Key)
	}
	shared := slices.DeleteFunc(slices.Clone(row.references), func(r reference) bool { return action.Fields[r.column] == nil })
	return len(shared) > 0 && !slices.ContainsFunc(shared, func(r reference) bool { return fmt.Sprint(action.Fields[r.column]) != r.text })
}

func (row *suspect) doubt(at time.Time) recorder.Doubt {
	return recorder.Doubt{Table: row.table.Name(), Key: row.Key, Why: "this " + row.table.Noun() + row.happened(at)}
}

func (row *suspect) happened(at time.Time) string {
	const day = "2 January 2006"
	switch {
	case row.asToday && row.created.After(at):
		return " was made on " + row.created.UTC().Format(day) + ", after the case began, and nothing hides it"
	case row.asToday:
		return " was changed on " + row.At.UTC().Format(day) + ", after the case began, and nothing takes that back"
	case row.Op == past.Insert:
		return " was made " + row.Between
	case row.Op == past.Delete:
		return " was deleted " + row.Between
	case row.Blind:
		return " was made " + row.Between + ", and may have changed since the case began"
	case len(row.columns) == 0:
		return " changed " + row.Between
	}
	return "'s " + strings.ReplaceAll(text.List(row.columns, 4), "_", " ") + " changed " + row.Between
}

func (row *suspect) problem() recorder.Problem {
	var key []string
	for _, name := range slices.Sorted(maps.Keys(row.Key)) {
		key = append(key, fmt.Sprintf("%s = %v", name, row.Key[name]))
	}
	return recorder.Problem{Code: recorder.BadHistory, Subject: row.table.Name(), Message: fmt.Sprintf(
		"The agent read a row of %s (%s) that changed while the person was at work, and that nothing rewinds, so it may have seen their answer. "+
			"Take it back with rewind.backups, rewind.recorded or rewind.changes.", row.table.Name(), strings.Join(key, ", "))}
}
