package stripe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// ErrUnknown means that an action is aimed at something that the history did not hold at the case's moment.
var ErrUnknown error = service.Unknown("Stripe")

// Complete fills in what the history knows about the target of a person's or a
// declared action, so that it has the fields of an observed one. It overwrites
// no given value. A declared refund without an amount takes what remained.
//
// If the charge, dispute or subscription did not exist at that moment, though
// its resource was loaded, the action comes back as it was with [ErrUnknown].
func (s *Store) Complete(ctx context.Context, at time.Time, a recorder.Action) (recorder.Action, error) {
	v := s.view(ctx, at)
	if a.Kind == "stripe.subscription.update" || a.Kind == "stripe.customer.update" {
		a.Fields = recorder.Fields(v.asEffects(object(a.Fields)))
	}
	known, err := v.knownOf(a)
	if v.err != nil {
		return a, fmt.Errorf("read the Stripe history: %w", v.err)
	}
	if len(known) == 0 {
		return a, err
	}
	fields := object(a.Fields).with(nil)
	for name, value := range known {
		if !fields.has(name) {
			fields[name] = value
		}
	}
	a.Fields = recorder.Fields(fields)
	return a, nil
}

func (v *view) knownOf(a recorder.Action) (object, error) {
	given := object(a.Fields)
	payment := cmp.Or(given.text("charge"), given.text("payment_intent"))
	switch a.Kind {
	case actionRefund:
		charge := v.chargeFor(given)
		if charge == nil {
			return nil, v.unknown(charges, payment)
		}
		known := refundTarget(charge)
		if a.Source == recorder.Declared {
			known["amount"] = number(remaining(charge))
		}
		return known, nil
	case actionCredit:
		charge := v.chargeFor(given)
		if charge == nil && payment != "" {
			return nil, v.unknown(charges, payment)
		}
		currency := v.currencyOf(v.get(customers, given.text("customer")))
		return object{"currency": currency}.only("currency").with(charge.only("customer", "currency")), nil
	case actionDisputeClose, actionDisputeUpdate:
		if dispute := v.disputeFor(given); dispute != nil {
			return v.disputeTarget(dispute), nil
		}
		return nil, v.unknown(disputes, cmp.Or(given.text("dispute"), payment))
	case actionCancel:
		if subscription := v.get(subscriptions, given.text("subscription")); subscription != nil {
			return subscription.only("customer"), nil
		}
		return nil, v.unknown(subscriptions, given.text("subscription"))
	}
	return nil, nil
}

// unknown is nil when there was nothing to look for, or nowhere to look.
func (v *view) unknown(k kind, id string) error {
	if id == "" || !v.store.has(k) {
		return nil
	}
	return usererr.New("the %s for %q is %w at %s", k, id, ErrUnknown, v.at.UTC().Format(time.RFC3339)).
		Fix("Check that the stripe.%ss query returns it, created no later than that.", k)
}
