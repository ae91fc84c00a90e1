package stripe

import (
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

const (
	defaultLimit = 10
	maxLimit     = 100
)

// list serves the objects that fit the parameters.
func list(v *view, r *request) (object, error) { return v.list(r, filtered(r)) }

// filtered treats each parameter as a test of the field of that name, but for those of paging and the given ones.
func filtered(r *request, except ...string) selection {
	q := every(r.route.kind)
	filters := r.params.without("created", "limit", "starting_after", "ending_before", "expand").without(except...)
	for _, name := range slices.Sorted(maps.Keys(filters)) {
		switch among, isList := filters[name].([]any); {
		case !filters.has(name):
		case isList: // such as ids
			q = q.such(func(o object) bool { return slices.Contains(among, o[strings.TrimSuffix(name, "s")]) })
		case spec.Of(r.route.pattern).Field(name).Field("gte") != nil:
			low, high := bounds(filters, name)
			q = q.such(func(o object) bool { return o.has(name) && low <= o.number(name) && o.number(name) <= high })
		case filters.child(name) != nil:
			for key, want := range filters.child(name) {
				q = q.such(func(o object) bool { return o.child(name)[key] == want || want == false && o.child(name)[key] == nil })
			}
		default:
			q = q.where(name, filters.text(name))
		}
	}
	return q
}

// listUnder serves the objects that belong to the one in the path.
func listUnder(parent kind) handler {
	return func(v *view, r *request) (object, error) {
		if _, err := v.need(parent, r.id()); err != nil {
			return nil, err
		}
		return v.list(r, filtered(r).where(string(parent), r.id()))
	}
}

// listByPayment serves refunds or disputes, which the history links to their charge only.
func listByPayment(v *view, r *request) (object, error) {
	q := every(r.route.kind)
	if r.params.has("charge") {
		if _, err := v.named(charges, r.params); err != nil {
			return nil, err
		}
		q = q.where("charge", r.params.text("charge"))
	}
	if r.params.has("payment_intent") {
		intent, err := v.named(intents, r.params)
		if err != nil {
			return nil, err
		}
		q = q.where("charge", intent.text("latest_charge"))
	}
	return v.list(r, q)
}

// list applies what all lists take: created, the cursors and limit.
func (v *view) list(r *request, q selection) (object, error) {
	if r.params.has("starting_after") && r.params.has("ending_before") {
		return nil, invalid(sdk.ErrorCodeParametersExclusive, "",
			"You may only specify one of these parameters: ending_before, starting_after.")
	}
	q = q.createdWithin(bounds(r.params, "created"))
	if slices.Contains([]kind{coupons, invoiceItems, paymentMethods, prices, products, promotionCodes}, q.kind) && !v.store.has(q.kind) {
		v.doubt(q.kind, "", "The history has no "+q.kind.plural()+", so the list has none from before the case. Add them to stripe.history.")
	}
	for _, param := range []string{"starting_after", "ending_before"} {
		if !r.params.has(param) {
			continue
		}
		switch cursor := v.get(q.kind, r.params.text(param)); {
		case cursor == nil:
			return nil, noSuch(q.kind, r.params.text(param), param)
		case param == "starting_after":
			q = q.olderThan(cursor.position())
		default:
			q = q.newerThan(cursor.position())
			q.oldestFirst = true
		}
	}
	return v.page(q, pageSize(r.params), r.path), nil
}

func pageSize(params object) int {
	if !params.has("limit") {
		return defaultLimit
	}
	return int(min(max(params.number("limit"), 1), maxLimit))
}

// page returns a list object, newest first.
func (v *view) page(q selection, size int, url string) object {
	found := v.find(q, size+1)
	items := make([]object, min(size, len(found)))
	for i := range items {
		items[i] = v.derive(q.kind, found[i])
		v.doubts = append(v.doubts, doubtsOn(items[i])...)
	}
	if q.oldestFirst {
		slices.Reverse(items)
	}
	return listOf(items, url).with(object{"has_more": len(found) > size})
}

// pageOf pages through objects that are held within another, in their own order.
func pageOf(all []object, r *request) object {
	all = all[indexOf(all, r.params.text("starting_after"))+1:]
	size := min(pageSize(r.params), len(all))
	if end := indexOf(all, r.params.text("ending_before")); end >= 0 {
		return listOf(all[max(end-size, 0):end], r.path).with(object{"has_more": end > size})
	}
	return listOf(all[:size], r.path).with(object{"has_more": size < len(all)})
}

func listOf(items []object, url string) object {
	return object{"object": "list", "data": items, "has_more": false, "url": url}
}

// bounds reads a parameter that is a number or a hash of gt, gte, lt and lte. Both ends are included.
func bounds(params object, name string) (low, high int64) {
	low, high = 0, endOfTime.Unix()
	limits := params.child(name)
	if limits == nil && params.has(name) {
		limits = object{"gte": params[name], "lte": params[name]}
	}
	for operator := range limits.only("gt", "gte", "lt", "lte") {
		switch n := limits.number(operator); operator {
		case "gt":
			low = max(low, n+1)
		case "gte":
			low = max(low, n)
		case "lt":
			high = min(high, n-1)
		case "lte":
			high = min(high, n)
		}
	}
	return min(low, endOfTime.Unix()), max(high, -1)
}

func (q selection) createdWithin(low, high int64) selection {
	return q.newerThan(position{created: time.Unix(low, 0)}).olderThan(position{created: time.Unix(high+1, 0)})
}
