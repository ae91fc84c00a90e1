package changes

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// settleTime is how far the walk goes past a change before it looks for the row's subject.
// By then it has brought back a parent that was deleted along with the row.
const settleTime = time.Minute

// A step is a change, with how the row differed from today's before and after it.
type step struct {
	past.Change
	row                  *row
	today, before, after recorder.Fields
}

// A net is all the steps of one row within one window, newest first.
type net struct{ steps []step }

// windows are the times at which any case was at work, in order and apart.
type windows [][2]time.Time

func windowsOf(cases []*history.Case) (all windows) {
	for _, c := range slices.Backward(cases) {
		switch last := len(all) - 1; {
		case c.End.IsZero():
		case last < 0 || c.At.After(all[last][1]):
			all = append(all, [2]time.Time{c.At, c.End})
		case c.End.After(all[last][1]):
			all[last][1] = c.End
		}
	}
	return all
}

// meet reports whether any part of a change may lie in a window.
func (w windows) meet(c past.Change) bool {
	i := sort.Search(len(w), func(i int) bool { return !w[i][1].Before(earliest(c)) })
	return i < len(w) && c.At.After(w[i][0])
}

func earliest(c past.Change) time.Time {
	if c.Since.IsZero() {
		return c.At
	}
	return c.Since
}

func (r *reader) walk(ctx context.Context) error {
	for c, err := range r.Past.Changes(time.Time{}, time.Time{}) {
		if err != nil {
			return err
		}
		table, _ := r.Tables.Find(c.Table) // it is the catalog's own name for it
		if !r.leading[table] {
			continue
		}
		if err := r.settle(ctx, c.At.Add(settleTime)); err != nil {
			return err
		}
		s := r.rows.takeBack(table, c)
		if !r.judged[table] && r.cascades[table] != c.Op || !r.windows.meet(c) {
			continue
		}
		if s.today, err = r.rows.load(ctx, s.row); err != nil {
			return err
		}
		r.waiting = append(r.waiting, s)
	}
	return r.settle(ctx, time.Time{})
}

// readCreated takes the inserts from rewind.created, in tables of which nothing else is known.
func (r *reader) readCreated(ctx context.Context) error {
	for _, table := range r.Tables.Tables {
		if !r.judged[table] || r.Past.Source(table) != "" || len(r.windows) == 0 {
			continue
		}
		column := r.Stamps(table).Created
		sql := fmt.Sprintf("select %s, to_jsonb(t.*) from %s t where %[1]s > $1 and %[1]s <= $2 order by 1 desc",
			column.Instant("t."+catalog.Quote(column.Name)), table.SQL())
		c := past.Change{Op: past.Insert}
		var values recorder.Fields
		rows, _ := r.rows.conn.Query(ctx, sql, r.windows[0][0], r.windows[len(r.windows)-1][1]) // ForEachRow reports the error
		if _, err := pgx.ForEachRow(rows, []any{&c.At, &values}, func() error {
			if c.Key = past.Pick(values, table.Key()); r.windows.meet(c) {
				r.waiting = append(r.waiting, step{Change: c, row: &row{table: table}, today: values})
			}
			values = nil
			return nil
		}); err != nil {
			return err
		}
	}
	return r.settle(ctx, time.Time{})
}

// settle gives the waiting steps that are later than a moment to their cases.
func (r *reader) settle(ctx context.Context, after time.Time) error {
	for ; len(r.waiting) > 0 && r.waiting[0].At.After(after); r.waiting = r.waiting[1:] {
		s := r.waiting[0]
		owners := map[*history.Case]bool{}
		for _, old := range []recorder.Fields{s.before, s.after} { // a row that was moved belongs to both sides
			subjects, err := r.subjectsOf(ctx, s.row.table, overlay(overlay(s.today, s.Key), old), map[*row]bool{})
			if err != nil {
				return err
			}
			for _, found := range subjects {
				for _, c := range r.cases[found] {
					owners[c] = true
				}
			}
		}
		for c := range owners {
			r.give(c, s)
		}
	}
	return nil
}

func (r *reader) give(c *history.Case, s step) {
	if !s.At.After(c.At) || earliest(s.Change).After(c.End) {
		return
	}
	if s.Blind && s.Undated && !r.May("update", s.row.table) {
		return // nothing shows an update, and the agent could not make one
	}
	if s.Undated || s.At.After(c.End) {
		r.doubt(c, s, "may have been changed by the person: all that is known is a difference "+s.Between)
		return
	}
	if i := slices.IndexFunc(r.nets[c], func(n *net) bool { return n.steps[0].row == s.row }); i >= 0 {
		r.nets[c][i].steps = append(r.nets[c][i].steps, s)
	} else {
		r.nets[c] = append(r.nets[c], &net{[]step{s}})
	}
}

func (r *reader) doubt(c *history.Case, s step, what string) {
	if table := s.row.table; !r.hasQuery(table, s.Op) {
		c.Doubts = append(c.Doubts, recorder.Doubt{Table: table.Name(), Key: s.Key, Why: "this " + table.Noun() + " " + what})
	}
}
