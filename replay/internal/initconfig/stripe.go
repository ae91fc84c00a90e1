package initconfig

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
)

var (
	chargeID   = regexp.MustCompile(`^(ch|py)_\w+$`)
	intentID   = regexp.MustCompile(`^pi_\w+$`)
	refundID   = regexp.MustCompile(`^(re|pyr)_\w+$`)
	disputeID  = regexp.MustCompile(`^(dp|du)_\w+$`)
	customerID = regexp.MustCompile(`^cus_\w+$`)
)

func charge(t *table) string {
	return cmp.Or(t.holding(chargeID), t.named(texts, "stripe_charge_id"))
}

func intent(t *table) string {
	return cmp.Or(t.holding(intentID), t.named(texts, "stripe_payment_intent_id", "payment_intent_id"))
}

func payment(t *table) string { return cmp.Or(charge(t), intent(t)) }

func amount(t *table) string {
	return t.named(numbers, "amount_cents", "total_cents", "amount_minor", "amount", "total", "total_amount", "amount_total", "price_cents")
}

// findStripe builds Stripe's objects from the application's own tables, unless a synced copy has given them.
func (d *draft) findStripe() {
	d.refunds = d.called(func(t *table) bool { return amount(t) != "" }, "refund")
	isPaid := func(t *table) bool { return payment(t) != "" && amount(t) != "" }
	d.charges = d.called(isPaid, "charge", "payment", "order", "transaction", "invoice", "purchase", "booking")
	if d.charges == nil || len(d.Stripe) > 0 {
		return
	}
	d.note("Stripe charges", d.charges)
	d.Stripe = append(d.Stripe, chargesQuery(d.charges))
	if t := d.refunds; t != nil {
		q := selectFrom(t, "r")
		q.add(t.holding(refundID), "id")
		q.addCharge()
		q.addAmount()
		q.addCreated(cmp.Or(t.created(), t.named(times, "refunded_at")))
		d.Stripe = append(d.Stripe, q.entry("refunds"))
	}
	if t := d.called(func(t *table) bool { return t.holding(disputeID) != "" }, "dispute", "chargeback"); t != nil {
		d.note("Stripe disputes", t)
		d.Stripe = append(d.Stripe, disputesQuery(t))
	}
}

// disputesQuery leaves the status out unless there is a time from which it holds.
func disputesQuery(t *table) entry {
	q := selectFrom(t, "d")
	q.add(t.holding(disputeID), "id")
	q.addCharge()
	if amount(t) != "" {
		q.addAmount()
	}
	q.addCreated(t.created())
	q.add(t.named(times, "responded_at"), "responded")
	if closed, status := t.named(times, "closed_at"), t.named(texts, "status"); closed != "" && status != "" {
		q.add(closed, "closed")
		q.add(status, "status")
	}
	return q.entry("disputes")
}

func chargesQuery(t *table) entry {
	q := selectFrom(t, "p")
	q.add(payment(t), "id")
	if charge(t) != "" {
		q.add(intent(t), "payment_intent")
	}
	q.addAmount()
	if currency := q.reach(func(t *table) string { return t.named(texts, "currency", "currency_code") }); currency != "" {
		q.addSQL(currency, "currency")
	} else {
		q.missing("currency", "the currency, such as 'eur'")
	}
	if customer := q.reach(func(t *table) string { return t.holding(customerID) }); customer != "" {
		q.addSQL(customer, "customer")
	}
	q.addCreated(cmp.Or(t.created(), t.named(times, "paid_at", "charged_at")))
	return q.entry("charges")
}

// addCharge selects what a refund is aimed at.
func (q *selection) addCharge() {
	if sql := q.reach(charge); sql != "" {
		q.addSQL(sql, "charge")
	} else if sql := q.reach(intent); sql != "" {
		q.addSQL(sql, "payment_intent")
	} else {
		q.missing("charge", "the id of the Stripe charge")
	}
}

func (q *selection) addAmount() {
	name := amount(q.table)
	switch q.table.Column(name).BaseType {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		q.add(name, "amount")
	default:
		if strings.HasSuffix(text.Snake(name), "_cents") {
			q.add(name, "amount")
			return
		}
		q.addSQL("round("+q.column(name)+"::numeric * 100)", "amount")
		q.marks = append(q.marks, "Check that "+q.table.Name()+"."+name+" times 100 is the amount in minor units.")
	}
}

func (q *selection) addCreated(column string) {
	if column == "" {
		q.missing("created", "the time at which Stripe made the object")
	}
	q.add(column, "created")
}
