package recorded

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// A row holds the partition's id, and then a value for each column that the table had in the segment.
type row = []*string

// A roll plays a segment's changes forward on its copy of one table, to learn what each of them replaced.
// The rows stay on the throwaway server. Only those that a batch of changes touches are in memory.
type roll struct {
	store *past.Store
	table *catalog.Table
	// forms are those of [Segment.History], and form is the index of the current one.
	forms []Table
	form  int
	end   time.Time
	// numbers holds the column's number for each place in a row.
	numbers []int

	// first is the copy, last what has become of it, and steps has each row before and after its change.
	first, last, steps *past.Rows
	layouts            map[uint32]*layout
	// waiting are the changes of the batch, which all find their rows by lookup.
	waiting []change
	lookup  []int
	// strays counts the changes to rows that were not there.
	strays int
}

// A layout gives the place in a row of each value in an entry, or -1, and the places that tell rows apart.
type layout struct {
	places, lookup []int
}

// A change is an entry with its values in their places.
type change struct {
	*Entry
	// key has at least the values that find the row, and values those that the change sets.
	key, values row
	layout      *layout
}

// rollForward reads a segment's log once, for all its tables.
func rollForward(ctx context.Context, s *Segment, rolls []*roll) error {
	const batchChanges, batchBytes = 10_000, 16 << 20
	byPart := map[uint32]*roll{}
	for _, r := range rolls {
		if err := r.load(ctx, s); err != nil {
			return err
		}
		for _, part := range append([]uint32{r.forms[0].ID}, r.forms[0].Parts...) {
			byPart[part] = r
		}
	}
	var count, size int
	return s.Changes(func(entry *Entry) error {
		if byPart[entry.Part] == nil {
			return ctx.Err()
		}
		if count, size = count+1, size+entry.size; count > batchChanges || size > batchBytes {
			count, size = 0, 0
			for _, r := range rolls {
				if err := r.flush(ctx); err != nil {
					return err
				}
			}
		}
		return byPart[entry.Part].add(ctx, entry)
	})
}

func columnName(place int) string { return "c" + strconv.Itoa(place) }

func columnNames(places []int) (names []string) {
	for _, place := range places {
		names = append(names, columnName(place))
	}
	return names
}

func (r *roll) allColumns() (names []string) {
	for place := range r.numbers {
		names = append(names, columnName(place))
	}
	return names
}

func (r *roll) place(column Column) int { return slices.Index(r.numbers, column.Number) }

// load reads the copy twice. A column that was added later starts with the value that it gave to older rows.
func (r *roll) load(ctx context.Context, s *Segment) (err error) {
	r.numbers, r.layouts = []int{0}, map[uint32]*layout{}
	var columns []Column
	for _, form := range r.forms {
		for _, column := range form.Columns {
			if r.place(column) < 0 {
				r.numbers, columns = append(r.numbers, column.Number), append(columns, column)
			}
		}
	}
	names, copied := r.allColumns(), len(r.forms[0].Columns)
	if r.first, err = r.store.NewRows(ctx, names); err != nil {
		return err
	}
	load := func(data io.Reader) error { return r.store.Load(ctx, r.first, names[:1+copied], "UTF8", data) }
	if err := s.ReadCopy(r.forms[0], load); err != nil {
		return err
	}
	for _, added := range columns[copied:] {
		if added.Missing != nil {
			if err := r.exec(ctx, "update "+r.first.SQL+" set "+columnName(r.place(added))+" = $1", added.Missing); err != nil {
				return err
			}
		}
	}
	if r.last, err = r.store.NewRows(ctx, names); err != nil {
		return err
	}
	if r.steps, err = r.store.NewRows(ctx, nil); err != nil {
		return err
	}
	return r.exec(ctx, fmt.Sprintf(`insert into %[1]s table %[2]s; analyze %[1]s;
		alter table %[3]s add seq bigint generated always as identity, add at timestamptz, add before text[], add after text[]`,
		r.last.SQL, r.first.SQL, r.steps.SQL))
}

func (r *roll) exec(ctx context.Context, sql string, args ...any) error {
	_, err := r.store.Conn.Exec(ctx, sql, args...)
	return err
}

// setLayout matches the stream's names of columns to the table's form of that time.
func (r *roll) setLayout(entry *Entry) {
	fits := func(form Table) bool { // a partition may have its columns in another order
		return len(form.Columns) == len(entry.Columns) &&
			!slices.ContainsFunc(form.Columns, func(c Column) bool { return !slices.Contains(entry.Columns, c.Name) })
	}
	if ahead := slices.IndexFunc(r.forms[r.form:], fits); ahead > 0 {
		r.form += ahead
	}
	l := &layout{}
	for _, name := range entry.Columns {
		l.places = append(l.places, r.placeOf(name))
	}
	for _, i := range entry.Key {
		if i >= 0 && i < len(l.places) {
			l.lookup = append(l.lookup, l.places[i])
		}
	}
	if len(l.lookup) == 0 || len(l.lookup) == len(l.places) { // the replica identity is nothing, or the whole row
		l.lookup = nil
		for _, name := range r.table.Key() {
			l.lookup = append(l.lookup, r.placeOf(name))
		}
	}
	if entry.Part != r.forms[0].ID { // a partition's replica identity need be unique only within it
		l.lookup = append(l.lookup, 0)
	}
	slices.Sort(l.lookup)
	r.layouts[entry.Part] = l
}

// placeOf also looks at later forms, since one that lasted less than a second may never have been seen.
func (r *roll) placeOf(name string) int {
	for _, form := range r.forms[r.form:] {
		if i := slices.IndexFunc(form.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
			return r.place(form.Columns[i])
		}
	}
	return -1
}

func (r *roll) add(ctx context.Context, entry *Entry) error {
	l := r.layouts[entry.Part]
	switch {
	case entry.At.After(r.end):
		return nil
	case entry.Op == Layout:
		r.setLayout(entry)
		return nil
	case entry.Op == Truncate:
		return r.truncate(ctx, entry)
	case l == nil || len(l.lookup) == 0 || l.lookup[0] < 0:
		r.strays++
		return nil
	}
	if !slices.Equal(l.lookup, r.lookup) {
		if err := r.flush(ctx); err != nil {
			return err
		}
		r.lookup = l.lookup
		index := catalog.Quote(fmt.Sprint(r.last.SQL, r.lookup))
		if err := r.exec(ctx, fmt.Sprintf("create index if not exists %s on %s (%s)", index, r.last.SQL, r.lookupSQL())); err != nil {
			return err
		}
	}
	c := change{Entry: entry, values: r.arrange(entry, entry.New), layout: l}
	if c.key = c.values; entry.Old != nil {
		c.key = r.arrange(entry, entry.Old)
	}
	r.waiting = append(r.waiting, c)
	return nil
}

func (r *roll) lookupSQL() string { return strings.Join(columnNames(r.lookup), ", ") }

func (r *roll) arrange(entry *Entry, values []*string) row {
	arranged := make(row, len(r.numbers))
	arranged[0] = new(strconv.FormatUint(uint64(entry.Part), 10))
	for i, place := range r.layouts[entry.Part].places {
		if place > 0 && i < len(values) {
			arranged[place] = values[i]
		}
	}
	return arranged
}

// finish compares the outcome with the next later copy of the table, stores the changes, and leaves the segment's copy as the oldest.
func (r *roll) finish(ctx context.Context, start time.Time) (tally past.Tally, err error) {
	if err := r.flush(ctx); err != nil {
		return tally, err
	}
	if err := r.store.Conn.QueryRow(ctx, "select count(*) from "+r.last.SQL).Scan(&r.last.Count); err != nil {
		return tally, err
	}
	places := map[string]int{}
	clear(r.last.Columns)
	for _, column := range r.forms[len(r.forms)-1].Columns {
		sql := "%s." + columnName(r.place(column))
		r.last.Columns[column.Name], places[sql] = sql, r.place(column)
	}
	if tally, err = r.store.Back(ctx, past.Recorded, r.table, past.Copy{Moment: moment(r.end), Rows: r.last}); err != nil {
		return tally, err
	}
	r.first.Columns = r.last.Columns // which now has today's names
	side := func(array string) *past.Rows {
		rows := &past.Rows{SQL: r.steps.SQL, Columns: map[string]string{}}
		for name, sql := range r.last.Columns {
			rows.Columns[name] = fmt.Sprintf("%%s.%s[%d]", array, places[sql]+1)
		}
		return rows
	}
	if err := r.store.AddExact(ctx, past.Recorded, r.table, side("before"), side("after")); err != nil {
		return tally, err
	}
	if r.strays > 0 {
		r.store.Lose(past.Recorded, r.table, "%d of the changes to %s do not fit its rows, so their old values are not known.", r.strays, r.table.Name())
	}
	if err := r.store.Drop(ctx, r.steps); err != nil {
		return tally, err
	}
	return tally, r.store.Skip(ctx, past.Recorded, r.table, past.Copy{Moment: moment(start), Rows: r.first})
}

func moment(at time.Time) past.Moment { return past.Moment{At: at, Noun: "recording"} }
