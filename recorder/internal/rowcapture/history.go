package rowcapture

import (
	"errors"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// A history is the writes to one row, in the order in which they happened.
type history []*entry

// histories groups writes by row, in order of first change. It follows the
// versions, for a trigger's write can be logged before the write that it builds on.
func histories(writes []*entry) []history {
	replacedBy, madeBy := map[version]*entry{}, map[version]*entry{}
	for _, e := range writes {
		if e.old != nil {
			replacedBy[e.oldVersion] = e
		}
		if e.new != nil {
			madeBy[e.newVersion] = e
		}
	}
	var all []history
	for _, first := range writes {
		if madeBy[first.oldVersion] != nil {
			continue
		}
		var h history
		for e := first; e != nil; e = replacedBy[e.newVersion] {
			h = append(h, e)
			delete(replacedBy, e.oldVersion) // after a TRUNCATE a version can come round again
		}
		all = append(all, h)
	}
	return joinByKey(all)
}

// joinByKey continues a deleted row's history with that of a row inserted under its key.
func joinByKey(all []history) []history {
	var joined []history
	deleted := map[[2]string]int{}
	for _, h := range all {
		t := h[0].table
		i := len(joined)
		key := [2]string{t.Name, h[0].new.identify(t.Key)}
		if earlier, ok := deleted[key]; ok && h.before() == nil {
			delete(deleted, key)
			i = earlier
			joined[i] = append(joined[i], h...)
		} else {
			joined = append(joined, h)
		}
		if h.after() == nil && len(t.Key) > 0 {
			deleted[[2]string{t.Name, h[len(h)-1].old.identify(t.Key)}] = i
		}
	}
	return joined
}

func (h history) before() row { return h[0].old }
func (h history) after() row  { return h[len(h)-1].new }

// A change is the net effect of a history.
type change struct {
	history
	verb     string
	values   row // the action's fields
	reverted bool
}

// net reports false if the row never differed from what it was.
func (h history) net() (change, bool) {
	before, after, key := h.before(), h.after(), h[0].table.Key
	switch {
	case before == nil && after == nil:
		// A row that a trigger consumed, as from a queue of commands, was not taken back.
		last := h[len(h)-1]
		return change{h, "insert", last.old, last.byAgent() || !h[0].byAgent()}, true
	case before == nil:
		return change{h, "insert", after, false}, true
	case after == nil:
		return change{h, "delete", before, false}, true
	}

	// A trigger's trace, such as updated_at, does not keep a row from counting as changed back.
	changed, between := after.changedFrom(before), h.between()
	unset := func(name string) bool { return between[name] != nil }
	setAndUnset := slices.ContainsFunc(h[1:].setByAgent(), unset)
	switch {
	case len(changed) > len(h.derived()) || len(changed) > 0 && !setAndUnset:
		return change{h, "update", after.only(key, changed), false}, true
	case len(between) > 0:
		values := before.only(key)
		maps.Copy(values, between)
		return change{h, "update", values, true}, true
	case slices.ContainsFunc(h, func(e *entry) bool { return e.new == nil }):
		return change{h, "delete", before, true}, true
	}
	return change{}, false
}

// between holds, for each column that is back at its first value, the last other value it had.
func (h history) between() row {
	values := row{}
	for _, e := range h {
		for _, name := range e.new.changedFrom(h.before()) {
			values[name] = e.new[name]
		}
	}
	for _, name := range h.after().changedFrom(h.before()) {
		delete(values, name)
	}
	return values
}

func (h history) setByAgent() []string {
	set := map[string]bool{}
	for _, e := range h {
		for _, name := range e.setByAgent() {
			set[name] = true
		}
	}
	return slices.Collect(maps.Keys(set))
}

// derived names the changed columns that are computed, or that triggers wrote and the agent did not.
func (h history) derived() []string {
	set, wrote := h.setByAgent(), map[string]bool{}
	for _, e := range h {
		for _, name := range e.new.changedFrom(e.old) {
			wrote[name] = true
		}
	}
	var names []string
	for _, name := range h.after().changedFrom(h.before()) {
		if h[0].computed(name) || wrote[name] && !slices.Contains(set, name) {
			names = append(names, name)
		}
	}
	return names
}

// byTrigger reports whether the agent asked for no part of the change.
func (h history) byTrigger() bool {
	return !slices.ContainsFunc(h, func(e *entry) bool {
		return e.byAgent() && (e.old == nil || e.new == nil || len(e.setByAgent()) > 0)
	})
}

func (c change) action() (recorder.Action, error) {
	t := c.history[0].table
	fields, errFields := c.values.fields()
	before, errBefore := c.before().fields()
	after, errAfter := c.after().fields()
	action := observed(t.kind(c.verb), fields)
	action.Row = &recorder.Row{
		Key:       slices.Clone(t.Key),
		Before:    before,
		After:     after,
		Derived:   c.derived(),
		Refers:    c.refers(),
		ByTrigger: c.byTrigger(),
		Reverted:  c.reverted,
	}
	return action, errors.Join(errFields, errBefore, errAfter)
}

func (c change) refers() (tables map[string]string) {
	for name, v := range c.values {
		if targets := c.history[0].table.Columns[name].References; len(targets) > 0 && string(v) != "null" {
			if tables == nil {
				tables = map[string]string{}
			}
			tables[name] = targets[0].Table
		}
	}
	return tables
}

func observed(kind string, fields recorder.Fields) recorder.Action {
	return recorder.Action{Kind: kind, Fields: fields, Status: recorder.Applied, Source: recorder.Observed}
}
