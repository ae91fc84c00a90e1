package initconfig

import (
	"cmp"
	"regexp"
	"slices"
)

var subscriptionID = regexp.MustCompile(`^sub_[A-Za-z0-9]+$`)

func subscription(t *table) string {
	if t.is("subscription") {
		return cmp.Or(t.holding(subscriptionID), t.named(texts, "stripe_subscription_id", "stripe_id"))
	}
	return cmp.Or(t.holding(subscriptionID), t.named(texts, "stripe_subscription_id"))
}

func stripeCustomer(t *table) string {
	return cmp.Or(t.holding(customerID), t.named(texts, "stripe_customer_id"))
}

// findSubscriptions takes a table of them, or else one that holds the id beside other things, as accounts may.
func (d *draft) findSubscriptions() {
	if slices.ContainsFunc(d.Stripe, func(e entry) bool { return e.Name == "subscriptions" }) {
		return
	}
	t := d.called(func(t *table) bool { return subscription(t) != "" }, "subscription", "membership")
	if t == nil {
		own := d.own()
		i := slices.IndexFunc(own, func(t *table) bool {
			repeatsThem := t.is("event", "log", "invoice", "payment", "charge", "order", "transaction", "refund", "item", "history")
			return subscription(t) != "" && !repeatsThem && !d.leadsToCases(t)
		})
		if i < 0 {
			return
		}
		t = own[i]
	}
	d.subscriptions = t
	d.note("Stripe subscriptions", t)
	d.Stripe = append(d.Stripe, subscriptionsQuery(t))
}

func subscriptionsQuery(t *table) entry {
	q := selectFrom(t, "s")
	q.add(subscription(t), "id")
	customer := cmp.Or(q.reach(stripeCustomer), q.madeUpCustomer())
	q.addSQL(customer, "customer")
	canceled := t.named(times, "subscription_canceled_at", "subscription_cancelled_at", "subscription_ended_at", "canceled_at", "cancelled_at")
	if t.is("subscription", "membership") {
		q.add(t.created(), "created")
		canceled = cmp.Or(canceled, t.named(times+numbers, "canceled_at", "ended_at", "ends_at"))
	}
	q.add(canceled, "canceled_at")
	if ended := t.named(times+numbers, "ended_at", "ends_at"); t.is("subscription", "membership") && ended != canceled {
		q.add(ended, "ended_at") // cancelling may only have asked for it
	}
	if stripeCustomer(t) == "" && len(q.joined) == 0 {
		q.marks = append(q.marks, "No cus_ id was found, so one is made up. If the agent knows Stripe's customers, select theirs.")
	}
	if canceled == "" {
		q.marks = append(q.marks, "Select the time of cancelling as canceled_at, or every subscription is active.")
	}
	e := q.entry("subscriptions")
	e.SQL += "\nwhere " + customer + " is not null"
	return e
}

// madeUpCustomer is SQL for an id that all subscriptions of one owner share.
func (q *selection) madeUpCustomer() string {
	owner := q.table.named(anyKey, "customer_id", "user_id", "account_id", "organization_id", "team_id", "tenant_id")
	return "'cus_' || " + q.column(cmp.Or(owner, subscription(q.table)))
}
