package changes

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

func (r *reader) addActions(ctx context.Context) error {
	for _, c := range r.History.Cases {
		for _, n := range slices.Backward(r.nets[c]) {
			err := r.addAction(ctx, c, n)
			if refusal := query.Refusal(err); refusal != nil {
				r.source.Invalidate(c, fmt.Sprintf("a change to %s cannot be read: %s. Correct it under rewind", n.steps[0].row.table.Name(), refusal.Message))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// op is empty for a row that came and went.
func (n *net) op() past.Op {
	made, gone := n.steps[len(n.steps)-1].Op == past.Insert, n.steps[0].Op == past.Delete
	switch {
	case made && gone:
		return ""
	case made:
		return past.Insert
	case gone:
		return past.Delete
	}
	return past.Update
}

func (r *reader) addAction(ctx context.Context, c *history.Case, n *net) error {
	last, table, op := n.steps[0], n.steps[0].row.table, n.op()
	isDelete := func(other *net) bool { return other.op() == past.Delete && r.judged[other.steps[0].row.table] }
	if op == "" || r.hasQuery(table, op) || !r.judged[table] && !slices.ContainsFunc(r.nets[c], isDelete) {
		return nil
	}
	before, after, err := r.ends(ctx, c, n)
	if err != nil {
		return err
	}
	key := table.PrimaryKey()
	if key == nil {
		key = slices.Sorted(maps.Keys(last.Key))
	}
	action := recorder.Action{
		Kind: kinds.Row(table.Name(), string(op)), Fields: past.Pick(before, key), At: last.At.UTC(), Row: &recorder.Row{Key: key},
	}
	for _, column := range table.Columns {
		value, known := after[column.Name]
		if op == past.Delete || !known || r.isBookkeeping(table, column, value) || op == past.Update && same(column, before[column.Name], value) {
			continue
		}
		action.Fields[column.Name] = value
		if _, isObject := value.(map[string]any); value == nil || isObject { // the JSON is whole, so a key that it lacks was taken out
			action.Cleared = append(action.Cleared, column.Name)
		}
	}
	if op != past.Update || len(action.Fields) > len(key) {
		r.source.Add(c, action)
	}
	return nil
}

// ends gives the row as the window found it and as it left it.
func (r *reader) ends(ctx context.Context, c *history.Case, n *net) (before, after recorder.Fields, err error) {
	last, first := n.steps[0], n.steps[len(n.steps)-1]
	if after, err = r.rows.typed(ctx, last.row.table, overlay(last.Key, last.after)); err != nil {
		return nil, nil, err
	}
	if after = overlay(last.today, after); first.Blind {
		before, err = r.guessBefore(ctx, c, first, after)
		return before, after, err
	}
	before, err = r.rows.typed(ctx, first.row.table, overlay(first.Key, first.before))
	return overlay(first.today, before), after, err
}

// isBookkeeping is true of what nobody chooses, and of what a mask has erased.
func (r *reader) isBookkeeping(table *catalog.Table, column catalog.Column, value any) bool {
	for path, mask := range r.Config.Mask {
		if mask == "null" && strings.TrimPrefix(strings.ReplaceAll(path, `"`, ""), "public.") == table.Name()+"."+column.Name {
			return true
		}
	}
	return column.Generated || kinds.Touched(r.Config.Compare.Touch, column.Name, value)
}

// same allows for a trail that cuts times to milliseconds.
func same(column catalog.Column, a, b any) bool {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if column.Category != "D" {
			break
		}
		x, errX := time.Parse(layout, fmt.Sprint(a))
		y, errY := time.Parse(layout, fmt.Sprint(b))
		if errX == nil && errY == nil {
			return x.Sub(y).Abs() < time.Millisecond
		}
	}
	return reflect.DeepEqual(a, b)
}
