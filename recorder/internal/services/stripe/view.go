package stripe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// An overlay holds the objects that were made or changed during a case.
type overlay map[kind]map[string]object

func (o overlay) put(k kind, written object) {
	if o[k] == nil {
		o[k] = map[string]object{}
	}
	o[k][written.id()] = written
}

// A view is the account as one request sees it: the history up to the case's
// moment, under what the agent wrote earlier, under what this request writes.
//
// When the history cannot be read, a view acts as if it were empty and keeps
// the error. Whoever made the view checks err before trusting any result.
type view struct {
	ctx      context.Context
	store    *Store
	at, now  time.Time
	started  time.Time // the real moment that now stands for
	earlier  overlay
	written  overlay
	serial   int              // how many ids the case has made
	minted   []string         // those of this request
	doubts   []recorder.Doubt // about what this request is served
	version  string           // of the API, if the request names one
	previews bool             // nothing that the request writes is kept
	err      error
}

func (s *Store) view(ctx context.Context, at time.Time) *view {
	return &view{ctx: ctx, store: s, at: at, now: at, written: overlay{}}
}

func (v *view) fail(err error) { v.err = cmp.Or(v.err, err) }

// get returns an object, or nil if it does not exist.
func (v *view) get(k kind, id string) object {
	for _, layer := range []overlay{v.written, v.earlier} {
		if o := layer[k][id]; o != nil {
			return v.derive(k, o)
		}
	}
	row, err := v.store.get(v.ctx, k, id, v.at)
	switch v.fail(err); {
	case row == nil && k == invoices:
		return v.invoiceOf(v.lastAttempt(id))
	case row == nil:
		return nil
	}
	return v.derive(k, v.rewind(k, row))
}

// need is get for the object that a path names.
func (v *view) need(k kind, id string) (object, error) {
	if o := v.get(k, id); o != nil && !o.flag("deleted") {
		return o, nil
	}
	return nil, notFound(k, id)
}

// named is get for the object that a parameter names. Each such parameter is called after its kind.
func (v *view) named(k kind, params object) (object, error) {
	if o := v.get(k, params.text(string(k))); o != nil && !o.flag("deleted") {
		return o, nil
	}
	return nil, noSuch(k, params.text(string(k)), string(k))
}

// put writes an object and returns it as it will be read.
func (v *view) put(k kind, o object) object {
	v.written.put(k, o)
	return v.derive(k, o)
}

// create writes a new object. Its id depends only on the case's moment and on how many came before.
func (v *view) create(k kind, fields object) object {
	id := v.mint(k)
	created := v.now.Add(time.Duration(v.serial)) // keeps the order on a coarse clock
	return v.put(k, k.blank().updated(fields).with(object{"id": id, "created": created.Unix(), keyCreated: created}))
}

func (v *view) mint(k kind) string {
	v.serial++
	id := madeUpID(k, fmt.Sprint(v.at.UnixMicro(), v.serial))
	v.minted = append(v.minted, id)
	return id
}

// doubt notes that the reply rests on something that the history cannot tell. The id may be empty.
func (v *view) doubt(k kind, id, why string) {
	v.doubts = append(v.doubts, recorder.Doubt{Table: "stripe." + string(k) + "s", Key: recorder.Fields(object{"id": id}.only("id")), Why: why})
}

func madeUpID(k kind, seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return fmt.Sprintf("%s_%x", kinds[k].prefix, sum[:12])
}

// derive fills in the fields that follow from other objects.
func (v *view) derive(k kind, o object) object {
	switch k {
	case charges:
		return v.deriveCharge(o)
	case intents:
		return v.deriveIntent(o)
	case refunds:
		return v.inherit(o, "currency", "payment_intent", "customer", "payment_method")
	case subscriptions:
		return v.deriveSubscription(o)
	case disputes:
		return v.inherit(o, "amount", "currency", "payment_intent")
	}
	return o
}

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
