package stripe

import (
	"maps"
	"math"
	"slices"
	"time"
)

// A selection picks objects of one kind that lie strictly between two positions.
type selection struct {
	kind          kind
	after, before position
	oldestFirst   bool
	term          int64               // if not 0, every wanted object has it
	tests         []func(object) bool // they see objects without their derived fields
}

func every(k kind) selection {
	return selection{kind: k, before: position{created: endOfTime}}
}

func (q selection) such(test func(object) bool) selection {
	q.tests = append(slices.Clip(q.tests), test)
	return q
}

func (q selection) where(field, value string) selection {
	if q.term == 0 && slices.Contains(indexed, field) {
		q.term = term(field, value)
	}
	return q.such(func(o object) bool { return o.text(field) == value })
}

func (q selection) newerThan(p position) selection {
	if p.compare(q.after) > 0 {
		q.after = p
	}
	return q
}

func (q selection) olderThan(p position) selection {
	if p.compare(q.before) < 0 {
		q.before = p
	}
	return q
}

func (q selection) wants(o object) bool {
	if p := o.position(); p.compare(q.after) <= 0 || p.compare(q.before) >= 0 || o.flag("deleted") {
		return false
	}
	return !slices.ContainsFunc(q.tests, func(test func(object) bool) bool { return !test(o) })
}

// find returns the first objects of a selection, without their derived fields.
func (v *view) find(q selection, limit int) []object {
	changed := map[string]object{}
	maps.Copy(changed, v.earlier[q.kind])
	maps.Copy(changed, v.written[q.kind])
	found := v.findInHistory(q.such(func(o object) bool { return changed[o.id()] == nil }), limit)
	for _, o := range changed {
		if q.wants(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b object) int { return b.position().compare(a.position()) })
	if q.oldestFirst {
		slices.Reverse(found)
	}
	return found[:min(limit, len(found))]
}

func (v *view) findInHistory(q selection, limit int) []object {
	if q.kind == invoices && !v.store.has(invoices) {
		return v.invoicesOfCharges(q, limit)
	}
	const maxBatch = 1000
	q = q.olderThan(position{created: v.at.Truncate(time.Microsecond).Add(time.Microsecond)})
	var found []object
	for size := min(limit, maxBatch); len(found) < limit; size = min(size*4, maxBatch) {
		rows, err := v.store.page(v.ctx, q, size)
		v.fail(err)
		for _, row := range rows {
			if o := v.rewind(q.kind, row); q.wants(o) {
				found = append(found, o)
			}
		}
		if len(rows) < size {
			break
		}
		if last := rows[size-1].position(); q.oldestFirst {
			q.after = last
		} else {
			q.before = last
		}
	}
	return found
}

func (v *view) all(q selection) []object { return v.find(q, math.MaxInt) }

// newest returns the latest object of a selection, without its derived fields, or nil.
func (v *view) newest(q selection) object {
	if found := v.find(q, 1); len(found) > 0 {
		return found[0]
	}
	return nil
}
