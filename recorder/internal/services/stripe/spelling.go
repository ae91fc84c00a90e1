package stripe

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/saved"
)

// The store has one spelling, whatever version an object came in: that of 2023-10-16, the version of our stripe-go.
//
//   - A field that can be expanded holds an id, and what was expanded there is stored as an object of its own.
//   - A subscription has current_period_start and _end, and so has each of its items. Items hold their price whole.
//   - A customer or subscription has its first discount whole in "discount", and the ids of all in "discounts".
//     A discount or promotion code has its coupon whole in "coupon".
//   - An invoice has subscription, charge and payment_intent, and a charge has invoice. A line has price and proration.
//   - A credit note has both refund and refunds.
//
// Fields that only later versions have are left in. An event keeps the spelling of its birth, as at Stripe.

// embeddedIn names the fields that hold a whole object without being expanded.
var embeddedIn = []string{"price", "plan", "coupon", "discount"}

// expandedLists are left out of their owner, since they show its present. Their items are stored.
var expandedLists = []string{"refunds", "subscriptions", "sources", "tax_ids", "charges", "payments"}

// respell gives an object in the store's spelling, and hands each object within it to found.
func respell(o object, found func(object)) object {
	k := kind(o.text("object"))
	o = linkByOldNames(k, o.with(nil))
	for _, field := range expandedLists {
		if list := o.child(field); list != nil {
			for _, item := range objectsIn(list["data"]) {
				found(respell(object{string(k): o["id"], "object": saved.TypeOf(item.id())}.with(item), found))
			}
			delete(o, field)
		}
	}
	for field, value := range o {
		if field != "metadata" {
			o[field] = collapse(field, value, found)
		}
	}
	return o
}

// collapse replaces expanded objects with their ids, at any depth.
func collapse(field string, value any, found func(object)) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = collapse(field, item, found)
		}
		return items
	case map[string]any:
		inner := object(value)
		if name := typeIn(field, inner); name != "" {
			inner = inner.with(object{"object": name})
		}
		inner = respell(inner, found)
		if !inner.has("id") || !inner.has("object") || field == "data" {
			return map[string]any(inner)
		}
		if found(inner); slices.Contains(embeddedIn, field) {
			return map[string]any(inner)
		}
		return inner.id()
	}
	return value
}

// typeIn says what an object is that does not say so itself.
func typeIn(field string, o object) string {
	if o.has("object") || !o.has("id") || field == "data" {
		return ""
	}
	if slices.Contains(embeddedIn, field) {
		return field
	}
	return saved.TypeOf(o.id())
}

// linkByOldNames copies what later versions have moved to where it used to be.
func linkByOldNames(k kind, o object) object {
	switch k {
	case subscriptions:
		for _, item := range objectsIn(o.child("items")["data"]) {
			o.fillIn("current_period_start", item["current_period_start"])
			o.fillIn("current_period_end", item["current_period_end"])
		}
	case invoices:
		o.fillIn("subscription", o.child("parent").child("subscription_details")["subscription"])
		for _, payment := range objectsIn(o.child("payments")["data"]) {
			if payment.text("status") != "canceled" {
				o.fillIn("payment_intent", payment.child("payment")["payment_intent"])
				o.fillIn("charge", payment.child("payment")["charge"])
			}
		}
	case "line_item", "invoiceitem":
		linkLineByOldNames(o)
	case discounts, "promotion_code":
		o.fillIn("coupon", o.child("source").with(o.child("promotion"))["coupon"])
		if o.has("coupon") {
			o["coupon"] = map[string]any(whole(o["coupon"]))
		}
		if k == discounts {
			o.fillIn("created", o["start"])
			o.fillIn("id", madeUpID(discounts, o.text("customer")+o.text("subscription")+o.child("coupon").id()+o.text("start")))
		}
	case creditNotes:
		for _, link := range objectsIn(o["refunds"]) {
			o.fillIn("refund", link["refund"])
		}
		if o.has("refund") {
			o.fillIn("refunds", []any{map[string]any{"type": "refund", "refund": o["refund"]}})
		}
	}
	if discount := o.child("discount"); discount != nil && (k == customers || k == subscriptions) {
		owner := object{"object": string(discounts), string(k): o["id"]}
		o["discount"] = map[string]any(linkByOldNames(discounts, owner.with(discount)))
	}
	return o
}

func linkLineByOldNames(o object) {
	parent := o.child("parent")
	details := parent.child("subscription_details").with(parent.child("invoice_item_details")).with(parent.child("subscription_item_details"))
	for field := range details.only("proration", "subscription", "subscription_item", "invoice_item") {
		o.fillIn(field, details[field])
	}
	o.fillIn("created", o["date"])
	if price := o.child("pricing").child("price_details"); price.has("price") {
		o.fillIn("price", map[string]any(price.only("product").with(whole(price["price"]))))
	}
}

// fillIn sets a field that has no value yet.
func (o object) fillIn(field string, value any) {
	if !o.has(field) && value != nil {
		o[field] = value
	}
}

// whole makes an object of an id.
func whole(value any) object {
	switch o := value.(type) {
	case map[string]any:
		return o
	case object:
		return o
	}
	return object{"id": value}
}

// objectsIn gives the objects of a JSON array.
func objectsIn(value any) []object {
	if typed, ok := value.([]object); ok {
		return typed
	}
	items, _ := value.([]any)
	var found []object
	for _, item := range items {
		switch item.(type) {
		case map[string]any, object:
			found = append(found, whole(item))
		}
	}
	return found
}

// undone puts an event's previous_attributes back. They name only the keys of a hash that changed, and give an array whole.
func undone(o, previous object) object {
	before := o.with(nil)
	for field, value := range previous {
		before[field] = value
		was, now := previous.child(field), o.child(field)
		if was == nil || now == nil || was.has("id") && was.id() != now.id() && was.has("object") {
			continue
		}
		merged := undone(now, was)
		for key, value := range was {
			if value == nil && strings.HasSuffix(field, "metadata") {
				delete(merged, key)
			}
		}
		before[field] = map[string]any(merged)
	}
	return before
}
