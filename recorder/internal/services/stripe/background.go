package stripe

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// maxOwners is enough to show that an address is nobody's own.
const maxOwners = 3

// always is later than any history, since a customer who came after the case is still another customer.
var always = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// Owners returns the customers to whom a mail address or an object's id belongs.
func (s *Store) Owners(ctx context.Context, name string) (owners []string, err error) {
	v := s.view(ctx, always)
	if strings.Contains(name, "@") {
		q := every(customers)
		q.term = term("email", name)
		rows, err := s.page(ctx, q, maxOwners)
		v.fail(err)
		for _, row := range rows {
			has := func(o object) bool { return strings.EqualFold(o.text("email"), name) }
			if has(row) || slices.ContainsFunc(changesOf(row), func(c revision) bool { return has(c.before) || has(c.after) }) {
				owners = append(owners, row.id())
			}
		}
		return owners, v.err
	}
	if v.get(customers, name) != nil {
		return []string{name}, v.err
	}
	for _, o := range []object{
		v.chargeNamed(name), v.stored(subscriptions, name), v.stored(invoices, name), v.stored(creditNotes, name), v.stored(paymentMethods, name),
	} {
		if o.has("customer") {
			owners = append(owners, o.text("customer"))
		}
	}
	return owners, v.err
}

// chargeNamed returns the charge that an id stands for or belongs to, or nil.
func (v *view) chargeNamed(id string) object {
	for _, k := range []kind{refunds, disputes} {
		if o := v.get(k, id); o != nil {
			return v.chargeFor(o)
		}
	}
	if charge := v.get(charges, id); charge != nil {
		return charge
	}
	return v.latestCharge(id)
}

// Settled returns the refunds, credits and cancellations that were made by a moment, for the customers and on the objects named.
func (s *Store) Settled(ctx context.Context, at time.Time, names []string) (found recorder.Background, err error) {
	v := s.view(ctx, at)
	var paid, subscribed []object
	for _, name := range names {
		if strings.Contains(name, "@") {
			continue
		}
		paid = append(append(paid, v.chargeNamed(name)), v.all(every(charges).where("customer", name))...)
		subscribed = append(append(subscribed, v.get(subscriptions, name)), v.all(every(subscriptions).where("customer", name))...)
	}
	paid, subscribed = distinct(paid), distinct(subscribed)
	add := func(kind string, fields object, at time.Time) {
		action := recorder.Action{Kind: kind, Fields: recorder.Fields(fields), Status: recorder.Applied, Source: recorder.Observed, At: at.UTC()}
		found.Earlier = append(found.Earlier, action)
	}
	for _, charge := range paid {
		for _, refund := range v.all(every(refunds).where("charge", charge.id()).such(countsAsPaidOut)) {
			add(actionRefund, object{"charge": charge.id(), "currency": charge["currency"], "amount": refund["amount"]}, refund.position().created)
		}
	}
	for _, subscription := range subscribed {
		if isCanceled(subscription) || isEnding(subscription) {
			canceled, _ := moment(subscription["canceled_at"])
			add(actionCancel, object{"subscription": subscription.id()}, canceled)
		}
	}
	for _, name := range names {
		for _, entry := range v.all(every(adjustments).where("customer", name)) {
			if amount := entry.number("amount"); amount < 0 {
				add(actionCredit, entry.only("customer", "currency").with(object{"amount": number(-amount)}), entry.position().created)
			}
		}
	}
	if len(paid) > 0 && s.has(refunds) {
		found.Complete = append(found.Complete, actionRefund)
	}
	if s.has(adjustments) && slices.ContainsFunc(names, func(name string) bool { return v.stored(customers, name) != nil }) {
		found.Complete = append(found.Complete, actionCredit)
	}
	if len(subscribed) > 0 {
		found.Complete = append(found.Complete, actionCancel)
	}
	return found, v.err
}

func distinct(objects []object) []object {
	objects = slices.DeleteFunc(objects, func(o object) bool { return o == nil })
	slices.SortFunc(objects, func(x, y object) int { return strings.Compare(x.id(), y.id()) })
	return slices.CompactFunc(objects, func(x, y object) bool { return x.id() == y.id() })
}
