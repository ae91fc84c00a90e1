package stripe

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

// effects says what a change to an object amounts to, whoever made it and by whichever route.
// The agent's writes and the person's history both pass through it. Each thing that changed is an action of its own,
// so that one call equals several. What was taken off is false, since null means "not recorded".
func effects(k kind, before, after object) []recorder.Action {
	if before == nil || after == nil || after.flag("deleted") {
		return nil
	}
	switch k {
	case subscriptions:
		return subscriptionEffects(before, after)
	case customers:
		return changedAspects(k, before, after, []aspect{{"coupon", couponsOf}})
	case invoices:
		verb := map[string]string{"void": "void", "uncollectible": "mark_uncollectible"}[after.text("status")]
		if verb != "" && before["status"] != after["status"] {
			return action("stripe.invoice."+verb, after.only("id"))
		}
	case creditNotes:
		if after.text("status") == string(sdk.CreditNoteStatusVoid) && before["status"] != after["status"] {
			return action("stripe.credit_note.void", after.only("id"))
		}
	}
	return nil
}

// An aspect is a field of an action, and how to read it off an object.
type aspect struct {
	field string
	of    func(object) any
}

func plain(field string) aspect {
	return aspect{field, func(o object) any { return orFalse(o[field]) }}
}

var subscriptionAspects = []aspect{
	{"items", itemsOf},
	{"coupon", couponsOf},
	{"pause_collection", func(o object) any {
		return orFalse(map[string]any(o.child("pause_collection").only("behavior", "resumes_at")))
	}},
	plain("trial_end"), plain("default_payment_method"), plain("collection_method"),
}

func subscriptionEffects(before, after object) (actions []recorder.Action) {
	cancel := func(when object) []recorder.Action {
		return action(actionCancel, after.only("customer").with(object{"subscription": after.id(), "cancel_at_period_end": false}).with(when))
	}
	switch atPeriodEnd := after.flag("cancel_at_period_end"); {
	case isCanceled(before):
		return nil
	case isCanceled(after):
		return cancel(nil)
	case atPeriodEnd && !before.flag("cancel_at_period_end"):
		actions = cancel(object{"cancel_at_period_end": true})
	case !atPeriodEnd && after.has("cancel_at") && after.number("cancel_at") != before.number("cancel_at"):
		actions = cancel(object{"cancel_at": number(after.number("cancel_at"))})
	case isEnding(before) && !isEnding(after):
		actions = action("stripe.subscription.update", object{"id": after.id(), "cancel_at_period_end": false})
	}
	if before.text("status") == string(sdk.SubscriptionStatusPaused) && after["status"] != before["status"] {
		actions = append(actions, action("stripe.subscription.resume", after.only("id"))...)
	}
	return append(actions, changedAspects(subscriptions, before, after, subscriptionAspects)...)
}

func isEnding(subscription object) bool {
	return subscription.flag("cancel_at_period_end") || subscription.has("cancel_at")
}

func changedAspects(k kind, before, after object, aspects []aspect) (actions []recorder.Action) {
	for _, a := range aspects {
		if now := a.of(after); !sameJSON(a.of(before), now) {
			actions = append(actions, action("stripe."+string(k)+".update", object{"id": after.id(), a.field: now})...)
		}
	}
	return actions
}

// itemsOf gives what is subscribed to. Items' ids are left out, as replacing an item equals changing its price.
func itemsOf(subscription object) any {
	given := slices.Clone(objectsIn(subscription.child("items")["data"]))
	slices.SortFunc(given, func(a, b object) int { return strings.Compare(whole(a["price"]).id(), whole(b["price"]).id()) })
	items := []any{}
	for _, item := range given {
		quantity := object{"quantity": int64(1)}.with(item.only("quantity")).number("quantity")
		fields := map[string]any(item.only("billing_thresholds").with(object{"price": whole(item["price"])["id"], "quantity": number(quantity)}))
		for _, field := range []string{"discounts", "tax_rates"} {
			if named, _ := asArray(item[field]); len(named) > 0 {
				for i := range named {
					named[i] = whole(named[i]).id()
				}
				fields[field] = named
			}
		}
		items = append(items, fields)
	}
	return items
}

// couponsOf names the coupons of an object's discounts, which [view.withWholeDiscounts] has filled in.
func couponsOf(o object) any {
	var ids []string
	for _, discount := range append(objectsIn(o["discounts"]), whole(o["discount"])) {
		if coupon := whole(discount["coupon"]); coupon.has("id") {
			ids = append(ids, coupon.id())
		}
	}
	slices.Sort(ids)
	return orFalse(strings.Join(slices.Compact(ids), ", "))
}

// withWholeDiscounts expands "discounts".
func (v *view) withWholeDiscounts(o object) object {
	named, _ := o["discounts"].([]any)
	if len(named) == 0 {
		return o
	}
	all := make([]object, len(named))
	for i, discount := range named {
		all[i] = whole(discount).with(v.get(discounts, whole(discount).id()))
	}
	return o.with(object{"discounts": all})
}

func orFalse(value any) any {
	if hash, isHash := value.(map[string]any); value == nil || value == "" || isHash && len(hash) == 0 {
		return false
	}
	return value
}

func sameJSON(a, b any) bool {
	x, _ := json.Marshal(a) // both came from JSON or from a form
	y, _ := json.Marshal(b)
	return string(x) == string(y)
}

// effectsBetween compares an object in two views.
func effectsBetween(before, after *view, k kind, id string) []recorder.Action {
	return effects(k, before.withWholeDiscounts(before.get(k, id)), after.withWholeDiscounts(after.get(k, id)))
}

// shownByEffects are the parameters whose whole meaning is in [effects]. Any other rides along with the write's first action.
var shownByEffects = []string{
	"cancel_at", "cancel_at_period_end", "items", "coupon", "promotion_code", "discounts", "pause_collection", "trial_end",
	"default_payment_method", "collection_method", "price", "plan", "quantity", "subscription", "expand",
}

// describeEffects gives the actions of a write that worked, if it changed something that [effects] knows.
func describeEffects(before, after *view, r *request) (actions []recorder.Action) {
	k := r.route.kind
	switch {
	case k == "subscription_item", k == discounts && len(after.written[subscriptions]) > 0:
		k = subscriptions
	case k == discounts:
		k = customers
	case k == customers && len(r.params.without(shownByEffects...).without("metadata")) > 0:
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(after.written[k])) {
		actions = append(actions, effectsBetween(before, after, k, id)...)
	}
	if len(actions) > 0 {
		first := &actions[max(0, slices.IndexFunc(actions, func(a recorder.Action) bool { return a.Fields["items"] != nil }))]
		first.Fields = recorder.Fields(r.params.without(shownByEffects...).with(object(first.Fields)))
	}
	return actions
}

// asEffects respells an update that a query or a declaration gives as the call's parameters.
func (v *view) asEffects(given object) object {
	fields := given.with(nil)
	if coupons := couponsOf(given); coupons != false {
		fields = fields.without("discounts").with(object{"coupon": coupons})
	}
	if given["discounts"] == "" {
		fields = fields.without("discounts").with(object{"coupon": ""})
	}
	for _, field := range []string{"coupon", "pause_collection"} {
		if fields[field] == "" {
			fields[field] = false
		}
	}
	changes := objectsIn(given["items"])
	if !slices.ContainsFunc(changes, func(item object) bool { return item.has("id") }) {
		return fields
	}
	items := objectsIn(v.get(subscriptions, given.id()).child("items")["data"])
	for _, change := range changes {
		i := slices.IndexFunc(items, func(item object) bool { return item.id() == change.id() })
		switch {
		case i < 0 && change.has("id"): // the history lacks the items, so the agent's call is recorded as it is too
			return fields
		case i < 0:
			items = append(slices.Clip(items), change)
		case change.flag("deleted"):
			items = slices.Concat(items[:i], items[i+1:])
		default:
			items = slices.Concat(items[:i], []object{items[i].with(change)}, items[i+1:])
		}
	}
	return fields.with(object{"items": itemsOf(object{"items": map[string]any{"data": items}})})
}
