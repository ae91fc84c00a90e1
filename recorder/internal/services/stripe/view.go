package stripe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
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
