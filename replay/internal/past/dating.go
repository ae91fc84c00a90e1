package past

import (
	"reflect"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A pair is one row in two copies, with the later one's stamps. A copy that lacks the row has nil.
type pair struct {
	Old, New         recorder.Fields
	Created, Touched pgtype.Timestamptz
}

// changed returns the old values that differ, of the columns that both copies have.
func (p pair) changed() recorder.Fields {
	changed := recorder.Fields{}
	for name, old := range p.Old {
		if value, known := p.New[name]; known && !reflect.DeepEqual(old, value) {
			changed[name] = old
		}
	}
	return changed
}

// changes says what happened to a row, oldest first. A change with no time counts as made with the later copy,
// and so after any case in between: that can hide a fact, but cannot show the answer.
func (d *diff) changes(p pair) []Change {
	c := Change{
		Source: d.source, Table: d.table.Name(), Key: recorder.Fields{}, New: p.New,
		At: d.later.At, Since: d.earlier.At, Until: d.later.At, Undated: true, Between: d.words,
	}
	for _, name := range d.key {
		if c.Key[name] = p.New[name]; p.New == nil {
			c.Key[name] = p.Old[name]
		}
	}
	if p.New == nil {
		c.Op, c.Old = Delete, p.Old
		return []Change{c}
	}
	changed := p.changed()
	if touched, ok := d.within(p.Touched, d.stamps.Touched); ok && (p.Old == nil || has(changed, d.stamps.Touched)) {
		c.At, c.Undated = touched, false
	}
	switch {
	case p.Old == nil:
		return d.newRow(c, p)
	case len(changed) == 0:
		return nil
	}
	c.Op, c.Old = Update, changed
	return []Change{c}
}

// sameWrite is how far apart an application may set the two stamps of a new row.
const sameWrite = 100 * time.Millisecond

// newRow gives the insert of a row that the earlier copy lacks, and the update that may have followed it.
func (d *diff) newRow(last Change, p pair) []Change {
	insert := last
	insert.Op = Insert
	created, dated := d.within(p.Created, d.stamps.Created)
	if !dated {
		return []Change{insert}
	}
	insert.At, insert.Since, insert.Undated = created, time.Time{}, false
	neverTouched := has(p.New, d.stamps.Touched) && !p.Touched.Valid
	if neverTouched || p.Touched.Valid && p.Touched.Time.Sub(created).Abs() <= sameWrite || !last.At.After(created) {
		return []Change{insert}
	}
	last.Op, last.Since, last.Blind, last.Old = Update, created, true, recorder.Fields{}
	if touched := d.stamps.Touched; !last.Undated && touched.BaseType == d.stamps.Created.BaseType {
		last.Old[touched.Name] = p.New[d.stamps.Created.Name]
	}
	return []Change{insert, last}
}

// within returns a stamp that falls between the copies. A mere date does not say on which side of a case it lies.
func (d *diff) within(stamp pgtype.Timestamptz, column *catalog.Column) (time.Time, bool) {
	return stamp.Time, stamp.Valid && column.BaseType != pgtype.DateOID && stamp.Time.After(d.earlier.At) && !stamp.Time.After(d.later.At)
}

func has(values recorder.Fields, column *catalog.Column) bool {
	if column == nil {
		return false
	}
	_, found := values[column.Name]
	return found
}
