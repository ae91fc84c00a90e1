package stripe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var eventRoutes = []route{
	{pattern: "GET /v1/events", kind: events, verb: "list", serve: listEvents},
	{pattern: "GET /v1/events/{id}", kind: events, verb: "retrieve", serve: retrieve},
}

func listEvents(v *view, r *request) (object, error) {
	patterns, _ := r.params["types"].([]any)
	if r.params.has("type") {
		if len(patterns) > 0 {
			return nil, invalid(sdk.ErrorCodeParametersExclusive, "", "You may only specify one of these parameters: type, types.")
		}
		patterns = []any{r.params["type"]}
	}
	return v.list(r, every(events).such(func(event object) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern any) bool {
			matches, _ := path.Match(fmt.Sprint(pattern), event.text("type")) // a malformed pattern matches nothing
			return matches
		})
	}))
}

// doubtEarlierEvents marks a list that, at Stripe, would have gone on with events from before the case.
func (a *Account) doubtEarlierEvents(r *request, list object) {
	if r.route.kind != events || list["has_more"] != false || r.params.has("ending_before") {
		return
	}
	if from, _ := bounds(r.params, "created"); from < a.journal.At().Unix() && !a.store.eventsReach(time.Unix(from, 0), a.journal.At()) {
		a.journal.Doubt(recorder.Doubt{Table: "stripe.events", Why: "The list lacks the events from before the history's first."})
	}
}

// addEvents writes the events of a write beside the objects that it wrote. The caller holds the lock, and has not yet committed v.
func (a *Account) addEvents(v *view, r *request) (made []object) {
	if a.journal.ByApp() {
		a.appVersion = cmp.Or(r.version, a.appVersion)
	}
	if !r.isWrite() {
		return nil
	}
	before := a.view(v.ctx)
	changes := v.changesSince(before)
	if err := cmp.Or(v.err, before.err); err != nil {
		a.journal.Fail(fmt.Errorf("stripe: the events of %s: %w", r.route.pattern, err))
	}
	for _, t := range eventTypes {
		for _, c := range changes {
			if t.fits(c) {
				made = append(made, v.put(events, a.newEvent(v, r, t, c)))
			}
		}
	}
	return made
}

// newEvent counts apart from the other objects, whose ids so stay those that a model cache may hold.
func (a *Account) newEvent(v *view, r *request, t eventType, c change) object {
	a.events++
	id, created := madeUpID(events, fmt.Sprint(v.at.UnixMicro(), " event ", a.events)), v.now.Add(time.Duration(a.events))
	a.journal.Mint(id)
	if version := cmp.Or(a.appVersion, r.version); version != "" {
		c.before, c.after = inShape(c.before, version), inShape(c.after, version)
	}
	data := map[string]any{"object": map[string]any(c.after)}
	if c.after.flag("deleted") {
		data["object"] = map[string]any(c.before)
	}
	if t.tellsPrevious() {
		data["previous_attributes"] = previous(c.before, c.after)
	}
	key := object{"key": r.idempotencyKey}.only("key")["key"]
	return object{
		"id": id, "object": string(events), "type": t.name, "created": created.Unix(), keyCreated: created, "data": data,
		// An endpoint is pinned to the version of the application's SDK, and some SDKs refuse an event of another.
		"api_version": cmp.Or(a.appVersion, r.version, sdk.APIVersion),
		"livemode":    false, "pending_webhooks": number(0),
		"request": map[string]any{"id": r.requestID, "idempotency_key": key},
	}.with(object{"account": r.connected}.only("account"))
}

// changesSince compares the objects that v wrote, and those whose fields are derived from them, oldest first.
func (v *view) changesSince(before *view) (changes []change) {
	touched := map[reference]position{}
	for k, objects := range v.written {
		for id, o := range objects {
			touched[reference{k, id}] = o.position()
			o = v.derive(k, o)
			for _, parent := range []kind{charges, intents} {
				if found := v.get(parent, o.text(string(parent))); found != nil {
					touched[reference{parent, found.id()}] = found.position()
				}
			}
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(touched), func(a, b reference) int { return touched[a].compare(touched[b]) }) {
		c := change{ref.kind, before.asServed(ref), v.asServed(ref)}
		if c.after != nil && !reflect.DeepEqual(c.before, c.after) {
			changes = append(changes, c)
		}
	}
	return changes
}

// asServed gives an object as a client decodes it, so that equal values have equal types. It is nil if there is none.
func (v *view) asServed(ref reference) object {
	o := v.get(ref.kind, ref.id)
	if o == nil {
		return nil
	}
	var served recorder.Fields
	encoded, err := json.Marshal(inShape(v.render(o, nil), ""))
	v.fail(cmp.Or(err, served.UnmarshalJSON(encoded)))
	return object(served)
}
