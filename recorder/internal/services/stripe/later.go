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

// withNewNames adds the other places where versions of the API have what the store has in one.
func withNewNames(o object) object {
	var more object
	switch kind(o.text("object")) {
	case subscriptions:
		return withPlan(o)
	case subscriptionItems:
		if price := o.child("price"); price != nil && o.child("plan").id() != price.id() {
			return o.with(object{"plan": planOf(price)})
		}
	case charges:
		if o["status"] == "succeeded" {
			more = object{"outcome": object{"type": "authorized", "network_status": "approved_by_network"}}
		}
	case prices:
		more = object{"unit_amount_decimal": o.text("unit_amount")}
	case discounts:
		more = object{"source": object{"type": "coupon", "coupon": o.child("coupon").id()}}
	case promotionCodes:
		more = object{"promotion": object{"type": "coupon", "coupon": o.child("coupon").id()}}
	case invoices:
		more = subscriptionParent(o.only("subscription"))
	case invoiceItems:
		more = subscriptionParent(o.only("subscription", "subscription_item")).with(pricingOf(o)).with(object{"quantity_decimal": o.text("quantity")})
	case lineItems:
		from := map[bool]string{true: "subscription_item_details", false: "invoice_item_details"}[o.has("subscription_item")]
		details := o.only("subscription", "subscription_item", "invoice_item", "proration")
		more = pricingOf(o).with(object{"parent": object{"type": from, from: details}, "subtotal": o["amount"]})
	}
	for name := range more {
		if !o.has(name) && more.has(name) {
			o = o.with(more.only(name))
		}
	}
	return o
}

func subscriptionParent(details object) object {
	if !details.has("subscription") {
		return nil
	}
	return object{"parent": object{"type": "subscription_details", "subscription_details": details}}
}

func pricingOf(line object) object {
	price := line.child("price")
	if price == nil {
		return nil
	}
	details := object{"price": price.id(), "product": price["product"]}
	unit := withNewNames(price)["unit_amount_decimal"]
	return object{"pricing": object{"type": "price_details", "price_details": details, "unit_amount_decimal": unit}}
}

// withPlan gives a subscription what follows from its items. It has a plan and a quantity only if there is one item.
func withPlan(subscription object) object {
	items := subscription.children("items")
	for i, item := range items {
		items[i] = withNewNames(object{"object": string(subscriptionItems), "subscription": subscription["id"]}.with(item))
	}
	o := subscription.with(object{"plan": nil, "quantity": nil})
	if len(items) == 1 && items[0].has("price") {
		o["plan"], o["quantity"] = items[0]["plan"], items[0]["quantity"]
	}
	if subscription.child("plan").id() == o.child("plan").id() && subscription.has("plan") {
		o["plan"] = subscription["plan"] // it may have been expanded
	}
	known := object{"currency": firstPrice(o)["currency"], "start_date": o["created"], "billing_cycle_anchor": o["created"]}
	return withItemList(o.with(known).with(o.only("currency", "start_date", "billing_cycle_anchor")), items)
}

func planOf(price object) map[string]any {
	plan := price.only("id", "active", "billing_scheme", "created", "currency", "metadata", "nickname", "product", "tiers_mode")
	return plan.with(price.child("recurring")).with(object{
		"object": "plan", "amount": price["unit_amount"], "amount_decimal": withNewNames(price)["unit_amount_decimal"],
	})
}
