// Package past keeps, inside the copy, the changes that come from outside it: from backups and from recordings.
//
// They are added before the copy is masked, so they are masked with it, and a snapshot freezes them with it.
// Package rewind reads them back, and merges them with the audit trail's.
package past

import (
	"fmt"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Source is a way to know of changes, named by its key under rewind.
type Source string

// The sources. For one table, each wins over the next.
const (
	Audit    Source = "changes"
	Recorded Source = "recorded"
	Backups  Source = "backups"
)

// An Op is what was done to a row.
type Op string

// The ops.
const (
	Insert Op = "insert"
	Update Op = "update"
	Delete Op = "delete"
)

// A Change is what happened to one row. Its values are as to_jsonb gives them, but a JSON column holds its text,
// which keeps a JSON null apart from SQL's.
type Change struct {
	Source Source
	// Table is spelled as in the config. It is never a partition.
	Table string
	Op    Op
	// Key finds the row after the change, or before a delete.
	Key recorder.Fields
	// Old has the columns that an update may have changed, or the deleted row. New has what is known of the row afterwards.
	Old, New recorder.Fields

	// At is when the change counts as made: cases before it see it taken back.
	At time.Time
	// Since is zero if the whole change was made at At. Otherwise any part of it may be as early as this.
	Since time.Time
	// Until is set for a difference between two copies, and is the later one's moment. Undated is set if At is only that.
	Until   time.Time
	Undated bool
	// Between has the words for those copies, such as "between the backups of 3 and 10 May".
	Between string
	// Blind marks an update to a row that is newer than the earlier copy, so that nothing tells what it changed.
	// If it is Undated too, there may have been none.
	Blind bool
}

// Unsure reports whether the row may have been otherwise, at a moment, than the rewind makes it.
func (c Change) Unsure(at time.Time) bool {
	return !c.Since.IsZero() && c.Since.Before(at) && c.At.After(at)
}

// A Moment is when a copy was taken.
type Moment struct {
	At time.Time
	// Noun says what the copy is, such as "backup".
	Noun string
}

// between words an interval as briefly as tells its ends apart.
func between(earlier, later Moment, zone *time.Location) string {
	from, to := earlier.At.In(zone), later.At.In(zone)
	first, second := "2 January", "2 January"
	switch {
	case from.Year() != to.Year():
		first, second = "2 January 2006", "2 January 2006"
	case from.YearDay() == to.YearDay():
		first, second = "2 January 15:04", "2 January 15:04"
	case from.Month() == to.Month() && earlier.Noun == later.Noun:
		first = "2"
	}
	if earlier.Noun == later.Noun {
		return fmt.Sprintf("between the %ss of %s and %s", earlier.Noun, from.Format(first), to.Format(second))
	}
	return fmt.Sprintf("between the %s of %s and the %s of %s", earlier.Noun, from.Format(first), later.Noun, to.Format(second))
}

// Pick keeps some columns of a row. One that the row lacks is null.
func Pick(values recorder.Fields, columns []string) recorder.Fields {
	picked := recorder.Fields{}
	for _, name := range columns {
		picked[name] = values[name]
	}
	return picked
}
