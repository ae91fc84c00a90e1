package stripe

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// liveFields are those of a twin that count. The others tell of a test card, and the history knows better.
var liveFields = map[kind][]string{
	charges:     {"status", "paid", "captured", "amount_refunded", "refunded"},
	customers:   {"balance"},
	adjustments: {"ending_balance"},
	disputes:    {"status", "is_charge_refundable"},
	intents:     {"status"},
	refunds:     {"status"},
}

// serve is test mode's handler. A write runs both here and on the twins, and Stripe has the last word.
// Lists, searches and whatever has no twin are served from the history alone, which keeps trials apart.
func (t *twins) serve(v *view, r *request) (result object, err error) {
	switch {
	case t.broken != nil:
		return nil, t.broken
	case liveFields[r.route.kind] == nil:
		return r.route.serve(v, r)
	case r.isWrite():
		result, err = t.write(v, r)
	default:
		result, err = t.readBack(v, r)
	}
	if _, refused := errors.AsType[*sdk.Error](err); !refused {
		t.broken = err // the twins may no longer agree with the case
	}
	return result, err
}

func (t *twins) write(v *view, r *request) (object, error) {
	path, params, err := t.outward(v, r)
	if err != nil {
		return nil, err
	}
	result, ownErr := r.route.serve(v, r)
	if path == "" || v.err != nil {
		return result, ownErr
	}
	theirs, err := t.send(v, r, path, params)
	if refusal, ok := errors.AsType[*sdk.Error](err); ok && isVerdict(refusal) {
		return nil, t.inwardRefusal(refusal)
	}
	if err != nil {
		return nil, explain("pass the request on", err)
	}
	if own, refused := errors.AsType[*sdk.Error](ownErr); refused {
		return nil, usererr.New("Stripe accepted a request that the case's own data rules out (%s)", strings.TrimSuffix(own.Msg, ".")).
			Fix("Check that stripe.url, if set, keeps state, or use stripe.mode: embedded.")
	}
	if ownErr != nil {
		return nil, ownErr
	}
	t.bindWritten(v, r.route.kind, result, theirs)
	return t.learn(v, r.route.kind, result, theirs), nil
}

// bindWritten pairs the objects that a write made here with those that it made at Stripe.
func (t *twins) bindWritten(v *view, k kind, result, theirs object) {
	t.bind(k, result.id(), theirs.id())
	if result.has("latest_charge") && theirs.has("latest_charge") {
		t.bind(charges, result.text("latest_charge"), theirs.text("latest_charge"))
	}
	for _, byProduct := range []kind{refunds, adjustments} {
		for id := range v.written[byProduct] {
			if !t.settled(byProduct, id) {
				t.bind(byProduct, id, "")
			}
		}
	}
}

// readBack asks Stripe about a single object that has a twin, since Stripe changes some in the background.
func (t *twins) readBack(v *view, r *request) (object, error) {
	k := r.route.kind
	result, err := r.route.serve(v, r)
	if err != nil || k == adjustments || t.theirs[reference{k, result.id()}] == "" {
		return result, err
	}
	twin, err := t.of(v, k, result.id())
	if err != nil {
		return nil, err
	}
	theirs, err := t.send(v, r, fmt.Sprintf("/v1/%ss/%s", k, twin), nil)
	if err != nil {
		return nil, explain("read the twin of "+result.id(), err)
	}
	return t.learn(v, k, result, theirs), nil
}

// learn takes a twin's state over. An object that the agent made also gets the fields that only Stripe fills.
func (t *twins) learn(v *view, k kind, result, theirs object) object {
	if result.flag("deleted") || k == charges && t.reduced[result.id()] {
		return result
	}
	learned := theirs.only(liveFields[k]...)
	if slices.Contains(v.minted, result.id()) {
		for name := range k.blank() {
			if result[name] == nil && references[name] == "" {
				learned[name] = theirs[name]
			}
		}
	}
	result = result.with(t.inward(v, learned))
	v.written.put(k, result)
	return result
}

// An upstreamReply is any object, where stripe-go would have a type for each.
type upstreamReply struct {
	sdk.APIResource
	fields recorder.Fields
}

func (u *upstreamReply) UnmarshalJSON(data []byte) error { return u.fields.UnmarshalJSON(data) }

// send speaks the agent's version of the API, to which its parameters belong.
func (t *twins) send(v *view, r *request, path string, params object) (object, error) {
	options := t.params(v)
	if r.method != http.MethodPost {
		options.IdempotencyKey = nil
	}
	if r.version != "" {
		options.Headers = http.Header{"Stripe-Version": {r.version}}
	}
	var reply upstreamReply
	if err := t.upstream.backend.CallRaw(r.method, path, t.upstream.key, encode(params), &options, &reply); err != nil {
		return nil, err
	}
	if theirs := object(reply.fields); theirs.has("id") && theirs.text("object") == string(r.route.kind) {
		return theirs, nil
	}
	return nil, fmt.Errorf("the reply is no %s", r.route.kind)
}
