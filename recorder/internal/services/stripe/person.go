package stripe

import (
	"slices"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

// together is how far apart the timestamps and events of one request may lie.
const together = 5 * time.Second

func near(a, b time.Time) bool { return a.Sub(b).Abs() <= together }

// actions gives what people did within the window, oldest first.
func (w *window) actions() []recorder.Action {
	all := slices.Concat(w.refunds(), w.credits(), w.notes(), w.disputes(), w.edits())
	for _, k := range []kind{subscriptions, customers, invoices, creditNotes} {
		for _, row := range w.rows(k) {
			for _, t := range w.momentsOf(k, row) {
				all = append(all, dated(w.effectsAt(k, row.id(), t), t)...)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b recorder.Action) int { return a.At.Compare(b.At) })
	return all
}

func dated(actions []recorder.Action, t time.Time) []recorder.Action {
	for i := range actions {
		actions[i].At = t.UTC()
	}
	return actions
}

// byStripe reports whether the rows have events about a moment, and no request caused any of them.
func byStripe(t time.Time, rows ...object) bool {
	automatic := false
	for _, row := range rows {
		for _, c := range changesOf(row) {
			if near(c.at, t) && !c.automatic {
				return false
			}
			automatic = automatic || near(c.at, t)
		}
	}
	return automatic
}

// made gives the objects of a kind that people made within the window. The events of a parent count as their own.
func (w *window) made(k, parent kind) (rows []object) {
	for _, row := range w.rows(k) {
		if t := row.position().created; w.holds(t) && !byStripe(t, row, w.ever.stored(parent, row.text(string(parent)))) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (w *window) refunds() (actions []recorder.Action) {
	for _, row := range w.made(refunds, charges) {
		charge := w.ever.stored(charges, row.text("charge")).with(nil)
		linkIntent(charge)
		if row.text("reason") == "expired_uncaptured_charge" || row.text("status") == string(sdk.RefundStatusCanceled) {
			continue
		}
		params := row.only("amount", "reason")
		if row.has("transfer_reversal") {
			params["reverse_transfer"] = true
		}
		made := dated(refundAction(charge, params, true), row.position().created)
		if row.text("reason") == string(sdk.RefundReasonRequestedByCustomer) { // the dashboard insists on a reason
			made[0].Implied = recorder.Fields(row.only("reason"))
		}
		actions = append(actions, made...)
	}
	return actions
}

// credits counts each once, whether a balance transaction, a credit note or an event tells of it.
func (w *window) credits() (actions []recorder.Action) {
	var told []time.Time
	add := func(customer string, currency any, amount int64, t time.Time) {
		told = append(told, t)
		fields := object{"customer": customer, "currency": currency}.only("customer", "currency")
		if amount < 0 {
			actions = append(actions, dated(action(actionCredit, fields.with(object{"amount": number(-amount)})), t)...)
		} else if amount > 0 {
			actions = append(actions, dated(action("stripe."+string(adjustments)+".create", fields.with(object{"amount": number(amount)})), t)...)
		}
	}
	isTold := func(t time.Time) bool {
		return slices.ContainsFunc(told, func(other time.Time) bool { return near(t, other) })
	}
	for _, row := range w.made(adjustments, customers) {
		if slices.Contains([]string{"", "adjustment", "credit_note"}, row.text("type")) { // Stripe makes the other types
			add(row.text("customer"), row["currency"], row.number("amount"), row.position().created)
		}
	}
	for _, row := range w.rows(adjustments) {
		told = append(told, row.position().created)
	}
	for _, note := range w.made(creditNotes, "") {
		if t := note.position().created; note.has("customer_balance_transaction") && !isTold(t) {
			add(w.ownerOf(note), note["currency"], -w.restOf(note), t)
		}
	}
	for _, row := range w.rows(customers) {
		for _, c := range changesOf(row) {
			if w.holds(c.at) && !c.automatic && c.before.has("balance") && !isTold(c.at) && !w.invoicedAt(c.at) {
				add(row.id(), c.after["currency"], c.after.number("balance")-c.before.number("balance"), c.at)
			}
		}
	}
	return actions
}

func (w *window) ownerOf(note object) string {
	return w.ever.stored(invoices, note.text("invoice")).with(note.only("customer")).text("customer")
}

func (w *window) invoicedAt(t time.Time) bool {
	return slices.ContainsFunc(w.rows(invoices), func(invoice object) bool { return near(invoice.position().created, t) })
}

// restOf is what a note leaves of its amount after its listed refunds and what was settled outside Stripe.
func (w *window) restOf(note object) int64 {
	rest := note.only("total").with(object{"total": note["amount"]}.only("total")).number("total")
	rest -= note.number("out_of_band_amount") + note.number("pre_payment_amount")
	for _, link := range objectsIn(note["refunds"]) {
		refund := w.ever.stored(refunds, link.text("refund"))
		rest -= object{"amount_refunded": refund["amount"]}.with(link.only("amount_refunded")).number("amount_refunded")
	}
	return rest
}

// notes gives what a credit note does beyond the refund and the credit that stand for its money.
func (w *window) notes() (actions []recorder.Action) {
	for _, note := range w.made(creditNotes, "") {
		t := note.position().created
		pays := note.has("customer_balance_transaction")
		for _, link := range objectsIn(note["refunds"]) {
			refund := w.ever.stored(refunds, link.text("refund"))
			pays = pays || refund == nil || near(refund.position().created, t)
			if refund != nil || slices.ContainsFunc(w.rows(refunds), func(other object) bool { return near(other.position().created, t) }) {
				continue
			}
			amount := object{"amount": link["amount_refunded"]}
			if !amount.has("amount") {
				amount["amount"] = number(w.restOf(note))
			}
			w.at(t, func(v *view) {
				actions = append(actions, dated(refundAction(v.chargeOfInvoice(note.text("invoice")), amount, true), t)...)
			})
		}
		if !pays || note.number("out_of_band_amount") > 0 || note.number("pre_payment_amount") > 0 {
			actions = append(actions, dated(action("stripe.credit_note.create", noteFields(note)), t)...)
		}
	}
	return actions
}

// noteFields describe a credit note by what it came to, whether it was given as an amount or as lines.
func noteFields(note object) object { return note.only("invoice", "amount", "out_of_band_amount") }

// disputes gives at most one answer and one concession for each, as people save an answer many times.
func (w *window) disputes() (actions []recorder.Action) {
	for _, row := range w.rows(disputes) {
		var answer, concession []recorder.Action
		target := w.ever.disputeTarget(w.ever.derive(disputes, row))
		for _, c := range changesOf(row) {
			switch status := c.after.text("status"); {
			case !w.holds(c.at) || c.automatic || c.phase() < 0:
			case status == string(sdk.DisputeStatusLost):
				concession = dated(action(actionDisputeClose, target), c.at)
			case strings.HasSuffix(status, "under_review"):
				answer = dated(action(actionDisputeUpdate, target), c.at)
			case c.before.has("evidence"):
				answer = dated(action(actionDisputeUpdate, target.with(object{"submit": false})), c.at)
			}
		}
		actions = slices.Concat(actions, answer, concession)
	}
	return actions
}

// edited are the fields of a customer that people set.
var edited = []string{"email", "name", "phone", "address", "shipping", "tax_exempt", "preferred_locales"}

func (w *window) edits() (actions []recorder.Action) {
	for _, row := range w.rows(customers) {
		for _, c := range changesOf(row) {
			fields := object{}
			for _, field := range edited {
				if _, changed := c.before[field]; changed {
					fields[field] = c.after[field]
				}
			}
			was, is := c.before.child("invoice_settings"), c.after.child("invoice_settings").only("default_payment_method")
			if was != nil && was["default_payment_method"] != is["default_payment_method"] {
				fields["invoice_settings"] = map[string]any(is)
			}
			switch {
			case !w.holds(c.at) || c.automatic:
			case c.phase() > 0:
				actions = append(actions, dated(action("stripe.customer.delete", row.only("id")), c.at)...)
			case len(fields) > 0:
				actions = append(actions, dated(action("stripe.customer.update", fields.with(row.only("id"))), c.at)...)
			}
		}
	}
	return actions
}

// momentsOf gives the moments within the window at which people changed an object, by its events and its timestamps.
func (w *window) momentsOf(k kind, row object) (moments []time.Time) {
	related := []object{row}
	for _, discount := range w.rows(discounts) {
		if discount.text(string(k)) == row.id() && discount.has("subscription") == (k == subscriptions) {
			related = append(related, discount)
		}
	}
	stamps := append(objectsIn(row.child("items")["data"]), row.child("status_transitions"))
	for _, o := range append(slices.Clip(stamps), related...) {
		for field := range o.only("created", "canceled_at", "voided_at", "marked_uncollectible_at") {
			t, _ := moment(o[field])
			moments = append(moments, t)
		}
		for _, c := range changesOf(o) {
			moments = append(moments, c.at)
		}
	}
	moments = slices.DeleteFunc(moments, func(t time.Time) bool { return !w.holds(t) || byStripe(t, related...) })
	slices.SortFunc(moments, time.Time.Compare)
	return slices.CompactFunc(moments, time.Time.Equal)
}

func (w *window) effectsAt(k kind, id string, t time.Time) (actions []recorder.Action) {
	w.at(t.Add(-time.Microsecond), func(before *view) {
		w.at(t, func(after *view) {
			if k != subscriptions || !endedByItself(before.get(k, id), after.get(k, id), t) {
				actions = effectsBetween(before, after, k, id)
			}
		})
	})
	for _, a := range actions {
		w.addProrations(a, id, t)
	}
	return actions
}

// endedByItself is true of an end that was planned earlier, and of one for want of payment.
func endedByItself(before, after object, t time.Time) bool {
	planned, _ := moment(before["cancel_at"])
	return isCanceled(after) && (near(planned, t) || strings.HasPrefix(after.child("cancellation_details").text("reason"), "payment_"))
}

// addProrations gives a change of plan or an end the terms that invoice items and invoices of that moment show.
func (w *window) addProrations(a recorder.Action, subscription string, t time.Time) {
	ofThen := func(o object, field string) bool {
		made, _ := moment(o[field])
		return o.text("subscription") == subscription && near(made, t)
	}
	prorated := slices.ContainsFunc(w.rows("invoiceitem"), func(item object) bool { return item.flag("proration") && ofThen(item, "date") })
	invoiced := slices.ContainsFunc(w.rows(invoices), func(invoice object) bool {
		lines := objectsIn(invoice.child("lines")["data"])
		return ofThen(invoice, "created") && slices.ContainsFunc(lines, func(line object) bool { return line.flag("proration") })
	})
	switch {
	case a.Kind == actionCancel && (prorated || invoiced):
		a.Fields["prorate"], a.Fields["invoice_now"] = true, invoiced
	case a.Fields["items"] != nil && invoiced:
		a.Fields["proration_behavior"] = "always_invoice"
	case a.Fields["items"] != nil && prorated:
		a.Fields["proration_behavior"] = "create_prorations"
	}
}
