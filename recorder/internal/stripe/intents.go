package stripe

import sdk "github.com/stripe/stripe-go/v76"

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
