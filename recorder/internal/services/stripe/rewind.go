package stripe

import (
	"slices"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
)

// rewind turns a row of the history into the object of the case's moment.
func (v *view) rewind(k kind, row object) object {
	if !row.flag(keyOwn) {
		return v.rewindState(k, row)
	}
	state := stateAt(row, v.at)
	if state.flag("deleted") {
		return state.only("id", "object", "deleted", keyCreated)
	}
	if why := v.doubtOf(k, row, state); why != "" {
		state[keyDoubt] = why
	}
	switch k {
	case charges:
		// The links are ours, and an event may lack them.
		state = state.with(row.only("invoice", keySubscription)).without("dispute", "review")
		linkIntent(state)
	case refunds:
		state = state.with(row.only("charge", "amount", "currency"))
	case disputes:
		state = state.with(row.only("charge")).with(disputeTimes(row))
	case customers:
		state = v.withDiscounts(k, state).with(object{"balance": number(v.balanceOf(row, state))}).without("invoice_credit_balance")
		state = v.withoutLater(state, "default_source", "card")
		if settings := state.child("invoice_settings"); settings != nil {
			state["invoice_settings"] = map[string]any(v.withoutLater(settings, "default_payment_method", paymentMethods))
		}
	case subscriptions:
		state = v.withoutLater(v.withDiscounts(k, state), "default_payment_method", paymentMethods)
		state = v.withoutLater(v.withoutLater(state, "latest_invoice", invoices), "schedule", "subscription_schedule")
		if !v.eventsReach(row) {
			state["pending_update"] = nil
		}
	case "coupon", "promotion_code":
		state = v.withRedemptionsOfTheTime(k, state, row.has(keyChanges))
	}
	return v.rewindState(k, state)
}

// rewindState takes back what an object's own timestamps put after the case's moment.
func (v *view) rewindState(k kind, state object) object {
	o := k.blank().with(state)
	switch k {
	case charges:
		return rewindCharge(o, state)
	case refunds:
		return rewindRefund(o)
	case disputes:
		return rewindDispute(o, v.at)
	case subscriptions:
		return v.rewindSubscription(o)
	case customers:
		return newCustomer.with(o.only("balance")).with(o.without("balance"))
	case invoices:
		return v.rewindInvoice(o)
	case invoicePayments:
		if isLater(o.child("status_transitions"), "paid_at", v.at) || isLater(o.child("status_transitions"), "canceled_at", v.at) {
			return o.with(object{"status": "open", "amount_paid": nil, "status_transitions": map[string]any{"paid_at": nil, "canceled_at": nil}})
		}
	case creditNotes:
		if isLater(o, "voided_at", v.at) {
			return o.with(object{"status": string(sdk.CreditNoteStatusIssued), "voided_at": nil})
		}
	case intents:
		if isLater(o, "canceled_at", v.at) {
			return o.with(object{"canceled_at": nil, "cancellation_reason": nil})
		}
	case discounts, "promotion_code":
		return v.withCoupon(o)
	case "invoiceitem":
		if o.has("invoice") && v.store.has(invoices) && v.stored(invoices, o.text("invoice")) == nil {
			return o.with(object{"invoice": nil})
		}
	}
	return o
}

// withoutLater clears a field that names an object which was made after the case's moment.
func (v *view) withoutLater(o object, field string, k kind) object {
	row, err := v.store.get(v.ctx, k, o.text(field), always)
	if v.fail(err); row != nil && row.position().created.After(v.at) {
		return o.with(object{field: nil})
	}
	return o
}

// withRedemptionsOfTheTime keeps a coupon or a promotion code usable that has run out since, maybe by the person's use of it.
func (v *view) withRedemptionsOfTheTime(k kind, o object, hasEvents bool) object {
	usable, until := "valid", "redeem_by"
	if k != "coupon" {
		usable, until = "active", "expires_at"
	}
	usedUp := func(times int64) bool { return o.has("max_redemptions") && times >= o.number("max_redemptions") }
	times := o.number("times_redeemed")
	if times > 0 && !hasEvents {
		q := every(discounts).newerThan(position{created: v.at.Add(time.Microsecond)})
		q.term = term(string(k), o.id())
		later, err := v.store.page(v.ctx, q, int(min(times, 10_000)))
		v.fail(err)
		times -= int64(len(later))
	}
	then := object{"times_redeemed": number(times)}
	if usedUp(o.number("times_redeemed")) || o.has(until) && (k == "coupon" || happened(o, until, time.Now())) {
		then[usable] = !usedUp(times) && !happened(o, until, v.at)
	}
	return o.with(then)
}

// stored gives a row of the history that was created by the case's moment, not rewound.
func (v *view) stored(k kind, id string) object {
	row, err := v.store.get(v.ctx, k, id, v.at)
	v.fail(err)
	return row
}

// storedWith gives the rows of all times that have a value in an indexed field, oldest first and not rewound.
func (v *view) storedWith(k kind, field, value string) []object {
	return slices.DeleteFunc(v.storedNear(k, field, value), func(row object) bool { return row.text(field) != value })
}

// storedNear also gives those that once had the value, or have it in another case.
func (v *view) storedNear(k kind, field, value string) []object {
	q := every(k).where(field, value)
	q.oldestFirst, q.after.created = true, startOfTime.Add(-time.Second)
	rows, err := v.store.page(v.ctx, q, 1<<30)
	v.fail(err)
	return slices.Clone(rows)
}

func isLater(o object, field string, at time.Time) bool {
	return o.has(field) && !happened(o, field, at)
}

// disputeTimes are when a dispute was answered and closed, as far as its events or its balance transactions tell.
func disputeTimes(row object) object {
	times := row.only("responded", "closed")
	for _, c := range slices.Backward(changesOf(row)) {
		switch status := c.after.text("status"); {
		case strings.HasSuffix(status, "under_review"):
			times["responded"] = number(c.at.Unix())
		case status != "" && !strings.HasSuffix(status, "needs_response"):
			times["closed"], times["status"] = number(c.at.Unix()), status
		}
	}
	// With no event, the answer was given by the day that it was due, and the outcome is no later than Stripe's rules allow.
	due, dated := moment(row.child("evidence_details")["due_by"])
	if status := row.text("status"); dated && len(times) == 0 && !strings.HasSuffix(status, "needs_response") {
		if row.child("evidence_details").number("submission_count") > 0 || status == string(sdk.DisputeStatusWon) {
			times["responded"], due = number(due.Unix()), due.AddDate(0, 3, 0)
		}
		if !strings.HasSuffix(status, "under_review") {
			times["closed"] = number(due.Unix())
		}
	}
	return times
}

// balanceOf follows a customer's balance transactions, or else the events. A balance that nothing dates is hidden.
func (v *view) balanceOf(row, state object) int64 {
	var all, later int64
	var last, next object
	for _, entry := range v.storedWith(adjustments, "customer", row.id()) {
		if row.has("currency") && entry.has("currency") && entry["currency"] != row["currency"] {
			continue
		}
		all += entry.number("amount")
		if !entry.position().created.After(v.at) {
			last = entry
		} else if later += entry.number("amount"); next == nil {
			next = entry
		}
	}
	switch {
	case next.has("ending_balance"):
		return next.number("ending_balance") - next.number("amount")
	case last.has("ending_balance"):
		return last.number("ending_balance")
	case last == nil && next == nil && v.eventsReach(row):
		return state.number("balance")
	case last == nil && next == nil:
		return 0
	case row.has("balance"):
		return row.number("balance") - later
	}
	return all - later
}

// eventsReach reports whether the history's events would show a change to the row after the case's moment.
func (v *view) eventsReach(row object) bool {
	return row.has(keyChanges) || !v.store.firstEvent.IsZero() && !v.store.firstEvent.After(v.at)
}

// withDiscounts gives a customer or a subscription the discounts that ran at the case's moment.
func (v *view) withDiscounts(k kind, o object) object {
	named, _ := o["discounts"].([]any)
	named = append(slices.Clip(named), o.child("discount")["id"])
	for _, row := range v.storedWith(discounts, string(k), o.id()) {
		// One that was taken off since is known by the event that says so.
		removed := slices.ContainsFunc(changesOf(row), func(c revision) bool { return c.phase() > 0 && c.at.After(v.at) })
		own := len(row.only("invoice", "invoice_item", "subscription_item")) == 0 && row.has("subscription") == (k != customers)
		if own && (removed || row.has("end") && !v.eventsReach(o)) {
			named = append(named, row.id())
		}
	}
	ids, first := []any{}, any(nil)
	for _, id := range named {
		name, _ := id.(string)
		row := v.stored(discounts, name)
		if row == nil || slices.Contains(ids, id) {
			continue
		}
		if discount := v.rewind(discounts, row); !discount.flag("deleted") && !happened(discount, "end", v.at) {
			if ids = append(ids, id); first == nil {
				first = map[string]any(discount.public().without("created"))
			}
		}
	}
	if k == customers {
		return o.with(object{"discount": first})
	}
	return o.with(object{"discount": first, "discounts": ids})
}

func (v *view) withCoupon(o object) object {
	if coupon := v.stored("coupon", o.child("coupon").id()); coupon != nil {
		if coupon = v.rewind("coupon", coupon); !coupon.flag("deleted") {
			return o.with(object{"coupon": map[string]any(coupon.public())})
		}
	}
	return o
}

// rewindInvoice undoes the changes of status, and the credit notes, that were yet to come.
func (v *view) rewindInvoice(o object) object {
	times := o.child("status_transitions").with(nil)
	undo := func(field string, was object) {
		if isLater(times, field, v.at) {
			o, times[field] = o.with(was), nil
		}
	}
	o = v.withoutLaterCreditNotes(o)
	if o.has(keyDoubt) {
		o["status"] = string(sdk.InvoiceStatusOpen)
	}
	unpaid := object{"status": string(sdk.InvoiceStatusOpen), "paid": false, "amount_paid": number(0), "amount_remaining": o["amount_due"]}
	reopened := isLater(times, "voided_at", v.at) || isLater(times, "paid_at", v.at)
	undo("voided_at", unpaid)
	undo("paid_at", unpaid)
	undo("marked_uncollectible_at", unpaid)
	if reopened && times.has("marked_uncollectible_at") {
		o["status"] = string(sdk.InvoiceStatusUncollectible)
	}
	undo("finalized_at", object{
		"status": string(sdk.InvoiceStatusDraft), "number": nil, "hosted_invoice_url": nil, "invoice_pdf": nil, "payment_intent": nil,
		"effective_at": nil, "ending_balance": nil,
	})
	if !o.has("amount_remaining") && o.has("amount_due") {
		o["amount_remaining"] = number(o.number("amount_due") - o.number("amount_paid"))
	}
	charge := v.lastAttempt(o.id())
	if o.has("charge") && v.store.has(charges) && v.stored(charges, o.text("charge")) == nil {
		o["charge"] = nil
	}
	none := object{"finalized_at": nil, "marked_uncollectible_at": nil, "paid_at": nil, "voided_at": nil}
	return o.with(object{"charge": charge["id"]}.with(charge.only("payment_intent")).only("charge", "payment_intent")).with(object{
		"status_transitions": map[string]any(none.with(times)), "paid": o.text("status") == string(sdk.InvoiceStatusPaid),
	})
}

func (v *view) withoutLaterCreditNotes(invoice object) object {
	notes := v.storedWith(creditNotes, "invoice", invoice.id())
	if len(notes) == 0 {
		return invoice.with(nil)
	}
	var before, after int64
	for _, note := range notes {
		switch gone := note.text("status") == string(sdk.CreditNoteStatusVoid) && !isLater(note, "voided_at", v.at); {
		case gone || note.position().created.After(v.at):
		case note.text("type") == string(sdk.CreditNoteTypePrePayment):
			before += note.number("amount")
		default:
			after += note.number("amount")
		}
	}
	o := invoice.with(object{"pre_payment_credit_notes_amount": number(before), "post_payment_credit_notes_amount": number(after)})
	if more := invoice.number("pre_payment_credit_notes_amount") - before; more != 0 && invoice.has("pre_payment_credit_notes_amount") {
		o["amount_due"] = number(invoice.number("amount_due") + more)
		o["amount_remaining"] = number(o.number("amount_due") - invoice.number("amount_paid"))
	}
	return o
}
