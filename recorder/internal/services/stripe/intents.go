package stripe

import (
	"slices"

	sdk "github.com/stripe/stripe-go/v76"
)

var intentRoutes = []route{
	{pattern: "GET /v1/payment_intents", kind: intents, verb: "list", serve: list},
	{pattern: "GET /v1/payment_intents/{id}", kind: intents, verb: "retrieve", serve: retrieve},
	{pattern: "POST /v1/payment_intents", kind: intents, verb: "create", checks: []check{atLeast(1, "amount")}, serve: createIntent},
	{pattern: "POST /v1/payment_intents/{id}", kind: intents, verb: "update", checks: []check{atLeast(1, "amount")}, serve: updateIntent},
	{pattern: "POST /v1/payment_intents/{id}/confirm", kind: intents, verb: "confirm", serve: confirmIntent},
	{
		pattern: "POST /v1/payment_intents/{id}/capture", kind: intents, verb: "capture",
		checks: []check{atLeast(1, "amount_to_capture")}, serve: captureIntent,
	},
	{pattern: "POST /v1/payment_intents/{id}/cancel", kind: intents, verb: "cancel", serve: cancelIntent},
}

var unconfirmed = []sdk.PaymentIntentStatus{sdk.PaymentIntentStatusRequiresPaymentMethod, sdk.PaymentIntentStatusRequiresConfirmation}

// deriveIntent follows the latest charge, until the intent is canceled.
func (v *view) deriveIntent(intent object) object {
	charge := v.latestCharge(intent.id())
	status := sdk.PaymentIntentStatusRequiresPaymentMethod
	capturable := int64(0)
	switch {
	case intent.has("canceled_at"):
		status = sdk.PaymentIntentStatusCanceled
	case charge.flag("captured"):
		status = sdk.PaymentIntentStatusSucceeded
	case charge.flag("paid"):
		status, capturable = sdk.PaymentIntentStatusRequiresCapture, charge.number("amount")
	case charge.text("status") == string(sdk.ChargeStatusPending):
		status = sdk.PaymentIntentStatusProcessing
	case charge == nil && intent.has("payment_method"):
		status = sdk.PaymentIntentStatusRequiresConfirmation
	}
	return intent.with(charge.only("amount")).with(object{
		"status":            string(status),
		"latest_charge":     charge["id"],
		"amount_received":   number(charge.number("amount_captured")),
		"amount_capturable": number(capturable),
	})
}

// intentIn returns the payment intent in the path, if its status allows the request.
func (v *view) intentIn(r *request, allowed ...sdk.PaymentIntentStatus) (object, error) {
	intent, err := v.need(intents, r.id())
	if status := sdk.PaymentIntentStatus(intent.text("status")); err == nil && !slices.Contains(allowed, status) {
		return nil, invalid(sdk.ErrorCodePaymentIntentUnexpectedState, "",
			"You cannot %s this PaymentIntent because it has a status of %s.", r.route.verb, status)
	}
	return intent, err
}

func createIntent(v *view, r *request) (object, error) {
	if err := v.checkPayment(r.params); err != nil {
		return nil, err
	}
	defaults := object{"capture_method": string(sdk.PaymentIntentCaptureMethodAutomatic)}
	intent := v.create(intents, defaults.with(intents.known(r.params)))
	intent = v.put(intents, intent.with(object{"client_secret": intent.id() + "_secret_replay"}))
	if r.params.flag("confirm") {
		return v.confirm(intent)
	}
	return intent, nil
}

func updateIntent(v *view, r *request) (object, error) {
	if len(r.params.only("amount", "currency", "customer", "payment_method")) > 0 {
		if _, err := v.intentIn(r, unconfirmed...); err != nil {
			return nil, err
		}
	}
	return update(v, r)
}

func confirmIntent(v *view, r *request) (object, error) {
	intent, err := v.intentIn(r, unconfirmed...)
	if err != nil {
		return nil, err
	}
	return v.confirm(intent.updated(intents.known(r.params)))
}

func (v *view) confirm(intent object) (object, error) {
	if !intent.has("payment_method") {
		return nil, invalid(sdk.ErrorCodePaymentIntentUnexpectedState, "",
			"You cannot confirm this PaymentIntent because it's missing a payment method.")
	}
	fields := intent.only("amount", "currency", "customer", "description", "metadata", "payment_method", "receipt_email")
	manual := intent.text("capture_method") == string(sdk.PaymentIntentCaptureMethodManual)
	v.charge(fields.with(object{"payment_intent": intent.id()}), !manual)
	return v.put(intents, intent), nil
}

func captureIntent(v *view, r *request) (object, error) {
	intent, err := v.intentIn(r, sdk.PaymentIntentStatusRequiresCapture)
	if err != nil {
		return nil, err
	}
	if _, err := v.capture(v.get(charges, intent.text("latest_charge")), r.params, "amount_to_capture"); err != nil {
		return nil, err
	}
	return v.put(intents, intent.updated(r.params.only("metadata"))), nil
}

func cancelIntent(v *view, r *request) (object, error) {
	cancelable := append(slices.Clip(unconfirmed), sdk.PaymentIntentStatusRequiresCapture, sdk.PaymentIntentStatusProcessing)
	intent, err := v.intentIn(r, cancelable...)
	if err != nil {
		return nil, err
	}
	if intent.number("amount_capturable") > 0 {
		if _, err := v.refund(v.get(charges, intent.text("latest_charge")), nil); err != nil {
			return nil, err
		}
	}
	return v.put(intents, intent.with(r.params.only("cancellation_reason")).with(object{"canceled_at": v.now.Unix()})), nil
}
