package stripe

import (
	sdk "github.com/stripe/stripe-go/v76"
)

// These are the shapes that the API has gained since 2023-10-16, the version of our stripe-go.
type (
	invoicePayment struct {
		AmountPaid int64        `json:"amount_paid"`
		Livemode   bool         `json:"livemode"`
		Invoice    *sdk.Invoice `json:"invoice"`
		Payment    struct {
			PaymentIntent *sdk.PaymentIntent `json:"payment_intent"`
		} `json:"payment"`
	}
)

// withItemPeriods gives a subscription's billing period to its items, where versions since 2025-03-31 have it.
// If the history names no item, there is one that has only the period.
func withItemPeriods(subscription object, at int64) object {
	period := subscription.only("current_period_start", "current_period_end")
	given, _ := subscription.child("items")["data"].([]any)
	if len(given) == 0 && len(period) > 0 {
		given = []any{map[string]any{
			"id": "si_" + subscription.id(), "object": "subscription_item", "subscription": subscription.id(), "price": nil,
		}}
	}
	items := make([]any, len(given))
	for i := range given {
		item, _ := given[i].(map[string]any)
		items[i] = map[string]any(period.with(withoutLaterPeriod(item, at)))
	}
	list := object{"object": "list", "has_more": false}.with(subscription.child("items")).with(object{"data": items})
	return subscription.with(object{"items": map[string]any(list)})
}

// withoutLaterPeriod hides a billing period that is yet to come.
func withoutLaterPeriod(o object, at int64) object {
	if o.number("current_period_start") > at {
		return o.with(object{"current_period_start": nil, "current_period_end": nil})
	}
	return o
}

// paymentMethodOf is what a payment's charge tells of its payment method, or nil.
func (v *view) paymentMethodOf(o object) object {
	if !o.has("payment_method") {
		return nil
	}
	charge := v.get(charges, o.with(object{"charge": o["latest_charge"]}.only("charge")).text("charge"))
	method := paymentMethods.blank().with(o.only("customer", "created")).with(object{"id": o["payment_method"]})
	if charge["payment_method"] != o["payment_method"] {
		return method
	}
	return method.with(charge.only("billing_details")).with(paymentMethods.known(charge.child("payment_method_details")))
}
