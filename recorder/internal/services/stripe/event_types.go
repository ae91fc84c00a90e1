package stripe

import (
	"reflect"
	"slices"
)

// An eventType names a sort of change to an object. A write needs no code of its own to send events: they follow from what it stored.
type eventType struct {
	name string
	kind kind
	when func(change) bool
}

// eventTypes is in the order in which the events of one write are sent.
var eventTypes = []eventType{
	{"customer.created", customers, change.isNew},
	{"payment_intent.created", intents, change.isNew},
	{"charge.succeeded", charges, becomes("status", "succeeded")},
	{"charge.failed", charges, becomes("status", "failed")},
	{"charge.captured", charges, func(c change) bool { return !c.isNew() && becomes("captured", true)(c) }},
	{"refund.created", refunds, change.isNew},
	{"charge.refunded", charges, func(c change) bool { return c.after.number("amount_refunded") > c.before.number("amount_refunded") }},
	{"charge.updated", charges, otherwise},
	{"refund.updated", refunds, otherwise},
	{"charge.refund.updated", refunds, otherwise},
	{"payment_intent.amount_capturable_updated", intents, becomes("status", "requires_capture")},
	{"payment_intent.succeeded", intents, becomes("status", "succeeded")},
	{"payment_intent.canceled", intents, becomes("status", "canceled")},
	{"charge.dispute.created", disputes, change.isNew},
	{"charge.dispute.updated", disputes, otherwise},
	{"charge.dispute.closed", disputes, becomes("status", "lost", "won", "warning_closed")},
	{"credit_note.created", creditNotes, change.isNew},
	{"credit_note.updated", creditNotes, otherwise},
	{"credit_note.voided", creditNotes, becomes("status", "void")},
	{"customer.discount.created", discounts, change.isNew},
	{"customer.discount.updated", discounts, otherwise},
	{"customer.discount.deleted", discounts, becomes("deleted", true)},
	{"customer.subscription.created", subscriptions, change.isNew},
	{"customer.subscription.updated", subscriptions, otherwise},
	{"customer.subscription.deleted", subscriptions, becomes("status", "canceled")},
	{"customer.subscription.resumed", subscriptions, func(c change) bool { return c.before["status"] == "paused" && c.after["status"] == "active" }},
	{"invoiceitem.created", invoiceItems, change.isNew},
	{"invoiceitem.deleted", invoiceItems, becomes("deleted", true)},
	{"invoice.created", invoices, change.isNew},
	{"invoice.finalized", invoices, func(c change) bool { return (c.isNew() || c.before["status"] == "draft") && c.after.has("number") }},
	{"invoice.paid", invoices, becomes("status", "paid")},
	{"invoice.payment_succeeded", invoices, func(c change) bool { return becomes("status", "paid")(c) && !c.after.flag("paid_out_of_band") }},
	{"invoice.marked_uncollectible", invoices, becomes("status", "uncollectible")},
	{"invoice.deleted", invoices, becomes("deleted", true)},
	{"invoice.updated", invoices, otherwise},
	{"invoice.voided", invoices, becomes("status", "void")},
	{"product.created", products, change.isNew},
	{"price.created", prices, change.isNew},
	{"coupon.created", coupons, change.isNew},
	{"coupon.deleted", coupons, becomes("deleted", true)},
	{"promotion_code.created", promotionCodes, change.isNew},
	{"promotion_code.updated", promotionCodes, otherwise},
	{"payment_method.attached", paymentMethods, func(c change) bool { return !c.before.has("customer") && c.after.has("customer") }},
	{"payment_method.detached", paymentMethods, func(c change) bool { return c.before.has("customer") && !c.after.has("customer") }},
	{"payment_method.updated", paymentMethods, otherwise},
	{"customer.updated", customers, otherwise},
	{"customer.deleted", customers, becomes("deleted", true)},
}

// otherwise stands for a change to an existing object that has no more particular type.
var otherwise func(change) bool

// A change is an object as it was served before a write, or nil, and as it is served after.
type change struct {
	kind          kind
	before, after object
}

func (c change) isNew() bool { return c.before == nil }

func becomes(field string, values ...any) func(change) bool {
	return func(c change) bool {
		return slices.Contains(values, c.after[field]) && c.before[field] != c.after[field]
	}
}

func (t eventType) fits(c change) bool {
	switch {
	case t.kind != c.kind:
		return false
	case t.when != nil:
		return t.when(c)
	}
	particular := func(other eventType) bool { return other.when != nil && other.fits(c) }
	return !c.isNew() && !slices.ContainsFunc(eventTypes, particular)
}

// tellsPrevious reports whether the event has previous_attributes.
func (t eventType) tellsPrevious() bool {
	return t.when == nil || t.name == "charge.refunded" || t.name == "charge.captured"
}

// previous has the old value of each field that changed. Of a hash it has only the keys that did, and of an array or a list all.
func previous(before, after object) map[string]any {
	old := map[string]any{}
	for name := range before.with(after) {
		switch was, is := before.child(name), after.child(name); {
		case reflect.DeepEqual(before[name], after[name]):
		case was != nil && is != nil && was.id() == is.id():
			old[name] = previous(was, is)
		default:
			old[name] = before[name]
		}
	}
	return old
}
