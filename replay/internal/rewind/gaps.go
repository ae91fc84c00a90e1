package rewind

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A rowID names a row. The table is nil, or the key empty, where the trail does not tell.
type rowID struct {
	table *catalog.Table
	key   string
}

func (s *step) id() rowID { return rowID{s.table, s.Row} }

// A gap is a change that could not be taken back. It lasts until an older change removes the row, or gives all of it.
type gap struct {
	*step
	message string
}

func (s *step) String() string {
	text := "the " + cmp.Or(string(s.op), "change")
	if s.table != nil {
		text += " on " + s.table.Name()
	}
	if s.Row != "" {
		text += " (" + s.Row + ")"
	}
	return text + " at " + s.At.UTC().Format(time.RFC3339)
}

func (c *Cursor) addGap(s *step, cause string) {
	if _, known := c.gaps[s.id()]; !known {
		c.gaps[s.id()] = gap{s, fmt.Sprintf("%s: %s", s, cause)}
	}
	if !c.noting || slices.Contains(c.plan.gapped, s.table) {
		return
	}
	c.plan.gapped = append(c.plan.gapped, s.table)
	if s.table != nil {
		c.plan.markInexact(s.table)
	}
	c.plan.warn("rewind.changes: %s cannot be taken back, so older cases that could see the row are invalid: %s.",
		s, strings.ReplaceAll(cause, "\n", " "))
}

// checkGaps passes over an updated row that was made after the case, and so is hidden.
func (c *Cursor) checkGaps(ctx context.Context, conn *pgx.Conn) error {
	nearestFirst := func(a, b gap) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.message, b.message)) }
	for _, g := range slices.SortedFunc(maps.Values(c.gaps), nearestFirst) {
		visible := true
		if g.op == updated && len(g.key) > 0 {
			err := conn.QueryRow(ctx, "select exists (select "+rowByKey(g.table, g.key)+")", g.Key).Scan(&visible)
			if err != nil && query.Refusal(err) == nil {
				return err
			}
		}
		if visible {
			return fmt.Errorf("%w past %s", ErrHistory, g.message)
		}
	}
	return nil
}

// dropInvalidValues takes out of a step the old values that today's column types refuse, and reports whether there were any.
func (c *Cursor) dropInvalidValues(ctx context.Context, conn *pgx.Conn, s *step) (bool, error) {
	rest := &change{table: s.table, op: s.op}
	if json.Unmarshal(s.Key, &rest.key) != nil || json.Unmarshal(s.Old, &rest.old) != nil {
		return false, nil //nolint:nilerr // a step with no values has none to drop
	}
	for _, name := range s.old {
		column := s.table.Column(name)
		_, err := conn.Exec(ctx, "select "+oldValue(column)+" from "+oldRecord(s.table, 1, []string{name}), s.Old)
		if refusedAs(dataException, err) && rest.key[name] == nil {
			delete(rest.old, name)
			if c.noting {
				c.plan.noteLost(s.table, name, "its type does not take them")
			}
		} else if err != nil && query.Refusal(err) == nil {
			return false, err
		}
	}
	if len(rest.old) == len(s.old) {
		return false, nil
	}
	s.undo, _ = rest.undo()
	return true, nil
}

func (p *Plan) noteLost(table *catalog.Table, column, reason string) {
	p.markInexact(table)
	p.warn("rewind.changes: old values of %s.%s are not taken back, as %s.", table.Name(), column, reason)
}

// noteStep warns once for each table, of the newest change, which bounds the cases that are affected.
func (p *Plan) noteStep(s *step) {
	if s.sql == "" || s.found && !s.changedNothing || slices.Contains(p.incomplete, s.table) {
		return
	}
	p.incomplete = append(p.incomplete, s.table)
	p.markInexact(s.table)
	if s.found {
		p.warn("rewind.changes: %s gives the new state as the old, as PaperTrail does for update_columns and touch, "+
			"so older cases may see the change. Where the trail has object_changes, return it as diff.", s)
		return
	}
	if s.table.Partial {
		p.warn("rewind.changes: %s finds no row with its key. If source.where left it out, older cases lack it too, whatever it held then.", s)
		return
	}
	p.warn("rewind.changes: %s finds no row with its key, so older cases may not see that table as it was. "+
		"Check that key holds the row's values after the change, and that deletes are audited too.", s)
}
