package stripe

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

var hundred = decimal.NewFromInt(100)

// decimalOf is 0 for a field that is not a number.
func decimalOf(o object, field string) decimal.Decimal {
	n, _ := decimal.NewFromString(o.text(field))
	return n
}

// share is amount × part / of, to the nearest minor unit.
func share(amount int64, part, of decimal.Decimal) int64 {
	limit := decimal.NewFromInt(maxAmount)
	return decimal.Max(decimal.Min(decimal.NewFromInt(amount).Mul(part).DivRound(of, 0), limit), limit.Neg()).IntPart()
}

func quantityOf(item object) int64 {
	return object{"quantity": 1}.with(item.only("quantity")).number("quantity")
}

// costOf is what an item costs for a whole period. Tiers and usage are not worked out.
func (v *view) costOf(item object) int64 {
	price := item.child("price")
	if !price.has("unit_amount") && !price.has("unit_amount_decimal") || price.has("transform_quantity") ||
		price.child("recurring")["usage_type"] == "metered" {
		v.doubt(prices, price.id(), "This price has no plain unit amount in the history, so it counts as 0 in invoices and prorations.")
		return 0
	}
	unit := decimalOf(price, "unit_amount")
	if !price.has("unit_amount") {
		unit = decimalOf(price, "unit_amount_decimal")
	}
	return share(quantityOf(item), unit, decimal.NewFromInt(1))
}

func changesInterval(from, to object) bool {
	a, b := from.child("recurring"), to.child("recurring")
	return a.has("interval") && b.has("interval") &&
		(a["interval"] != b["interval"] || max(a.number("interval_count"), 1) != max(b.number("interval_count"), 1))
}

func firstPrice(subscription object) object {
	if items := subscription.children("items"); len(items) > 0 {
		return items[0].child("price")
	}
	return nil
}

// periodAfter is the end of the billing period that begins at start, or nil if the interval is not known.
func periodAfter(subscription object, start int64) any {
	recurring := firstPrice(subscription).child("recurring")
	count := int(min(max(recurring.number("interval_count"), 1), 1000))
	days := map[string]int{"day": 1, "week": 7}[recurring.text("interval")] * count
	months := map[string]int{"month": 1, "year": 12}[recurring.text("interval")] * count
	if days+months == 0 {
		return nil
	}
	return number(monthsBefore(time.Unix(start, 0).UTC(), -months).AddDate(0, 0, days).Unix())
}

func withPeriod(subscription object, start int64, end any) object {
	period := object{"current_period_start": number(start), "current_period_end": end}
	items := subscription.children("items")
	for i := range items {
		items[i] = items[i].with(period)
	}
	if subscription.flag("cancel_at_period_end") {
		subscription = subscription.with(object{"cancel_at": end})
	}
	return withItemList(subscription.with(period), items)
}

// rebill makes the prorations and the invoice that a change to a subscription brings, and returns it with its new period.
func (v *view) rebill(before, after, params object) (object, error) {
	date := cmp.Or(params.number("proration_date"), v.now.Unix())
	if params.has("proration_date") && before.has("current_period_end") &&
		(date < before.number("current_period_start") || date > before.number("current_period_end")) {
		return nil, invalid("", "proration_date", "The proration_date must lie within the subscription's current period.")
	}
	behavior, trial := params.text("proration_behavior"), after["status"] == "trialing"
	starts := !trial && (before["status"] == "trialing" || params["billing_cycle_anchor"] == "now" ||
		changesInterval(firstPrice(before), firstPrice(after)))
	was, is := before.children("items"), after.children("items")
	if !starts && !trial {
		was, is = changedItems(was, is), changedItems(is, was)
	}
	if behavior != "none" && before["status"] != "trialing" && before["status"] != "paused" {
		v.prorate(before, was, date, -1)
		if !starts && !trial {
			v.prorate(after, is, date, 1)
		}
	}
	var lines []object
	if starts {
		after = withPeriod(after, date, periodAfter(after, date)).with(object{"billing_cycle_anchor": number(date)})
		lines = v.periodLines(after)
	}
	if (starts || behavior == "always_invoice") && !v.previews {
		v.bill(after, lines, "subscription_update")
	}
	return after, nil
}

// changedItems are those of some that others lack, or have with another price or quantity.
func changedItems(some, others []object) []object {
	return slices.DeleteFunc(slices.Clone(some), func(item object) bool {
		i := indexOf(others, item.id())
		return i >= 0 && others[i].child("price").id() == item.child("price").id() && quantityOf(others[i]) == quantityOf(item)
	})
}

// prorate adds a pending invoice item for what is left of each item's period, by the second. The sign is -1 for a credit.
func (v *view) prorate(subscription object, items []object, date, sign int64) {
	start, end := subscription.number("current_period_start"), subscription.number("current_period_end")
	if len(items) > 0 && (start == 0 || end <= start) {
		v.doubt(subscriptions, subscription.id(), "The history does not have this subscription's billing period, so nothing is prorated.")
		return
	}
	lasting := slices.DeleteFunc(v.discountsFor(subscription), func(discount object) bool {
		return !discount.child("coupon").has("percent_off") || discount.child("coupon")["duration"] == "once"
	})
	for _, item := range items {
		cost := v.costOf(item)
		_, off := takenOff(cost, lasting)
		amount := sign * share(cost-off, decimal.NewFromInt(max(end-date, 0)), decimal.NewFromInt(end-start))
		if amount != 0 {
			v.newInvoiceItem(withNewNames(subscription).only("customer", "currency").with(item.only("price")).with(object{
				"amount": number(amount), "quantity": number(quantityOf(item)), "proration": true, "discountable": false,
				"subscription": subscription.id(), "subscription_item": item.id(), "period": object{"start": date, "end": end},
				"description": map[int64]string{-1: "Unused time on ", 1: "Remaining time on "}[sign] + v.nameOf(item.child("price")),
			}))
		}
	}
}

func (v *view) nameOf(price object) string {
	return cmp.Or(v.get(products, price.text("product")).text("name"), price.text("nickname"), price.id())
}

// periodLines charge for the subscription's current period.
func (v *view) periodLines(subscription object) (lines []object) {
	for _, item := range subscription.children("items") {
		lines = append(lines, withNewNames(subscription).only("currency").with(item.only("price")).with(object{
			"id": v.mint(lineItems), "object": string(lineItems), "type": "subscription", "proration": false, "discountable": true,
			"amount": number(v.costOf(item)), "quantity": number(quantityOf(item)),
			"description":  number(quantityOf(item)).String() + " × " + v.nameOf(item.child("price")),
			"subscription": subscription.id(), "subscription_item": item.id(),
			"period": object{"start": subscription["current_period_start"], "end": subscription["current_period_end"]},
		}))
	}
	return lines
}

// discountsFor gives the discounts of a subscription or an invoice, or else its customer's.
func (v *view) discountsFor(owner object) []object {
	if own := v.discountsOf(owner); len(own) > 0 {
		return own
	}
	return v.discountsOf(v.get(customers, owner.text("customer")))
}

// bill invoices the lines and the subscription's pending items at once. No card is ever declined.
func (v *view) bill(subscription object, lines []object, reason string) {
	pending := v.pendingItems(subscription.text("customer"), subscription.id())
	if len(lines)+len(pending) == 0 {
		return
	}
	invoice := v.finalize(v.withLines(v.draftFor(subscription, reason), pending, lines))
	if invoice["status"] == "open" && invoice["collection_method"] != "send_invoice" && !subscription.has("pause_collection") {
		v.pay(invoice, subscription.text("default_payment_method"))
	}
}

func (v *view) draftFor(subscription object, reason string) object {
	if subscription.child("automatic_tax").flag("enabled") || len(subscription.children("default_tax_rates")) > 0 {
		v.doubt(subscriptions, subscription.id(), "This subscription is taxed, and new invoices and previews leave tax out.")
	}
	fields := withNewNames(subscription).only("customer", "currency", "collection_method", "discount", "discounts")
	return v.newDraft(fields.with(object{"subscription": subscription["id"], "billing_reason": reason}))
}
