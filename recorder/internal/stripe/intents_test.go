package stripe

import (
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestIntentFromCreationToRefund(t *testing.T) {
	tr := open(t, shop(t), day(10))
	params := &sdk.PaymentIntentParams{Amount: sdk.Int64(49), Currency: new("eur"), CaptureMethod: new("manual")}
	equal(t, "too small", refusal(tr.PaymentIntents.New(params)), "400 amount_too_small amount")
	params.Amount = sdk.Int64(2000)
	id := must(tr.PaymentIntents.New(params)).ID
	equal(t, "no method", refusal(tr.PaymentIntents.Confirm(id, nil)), "400 payment_intent_unexpected_state")
	held := must(tr.PaymentIntents.Confirm(id, &sdk.PaymentIntentConfirmParams{PaymentMethod: new("pm_card_visa")}))
	equal(t, "capturable", held.AmountCapturable, 2000)
	paid := must(tr.PaymentIntents.Capture(id, &sdk.PaymentIntentCaptureParams{AmountToCapture: sdk.Int64(1500)}))
	equal(t, "status", paid.Status, sdk.PaymentIntentStatusSucceeded)
	equal(t, "too late to cancel", refusal(tr.PaymentIntents.Cancel(id, nil)), "400 payment_intent_unexpected_state")
	equal(t, "only what was captured", must(tr.Refunds.New(&sdk.RefundParams{PaymentIntent: &id})).Amount, 1500)
	equal(t, "generated", tr.recording().Actions[6].Generated, []string{"charge", "payment_intent"})
}

func TestCancelReleasesAHold(t *testing.T) {
	tr := open(t, shop(t), day(10))
	held := must(tr.PaymentIntents.New(&sdk.PaymentIntentParams{
		Amount: sdk.Int64(2000), Currency: new("eur"), CaptureMethod: new("manual"), Confirm: new(true), PaymentMethod: new("pm_card_visa"),
	}))
	equal(t, "status", must(tr.PaymentIntents.Cancel(held.ID, nil)).Status, sdk.PaymentIntentStatusCanceled)
	equal(t, "capture", refusal(tr.Charges.Capture(held.LatestCharge.ID, nil)), "400 charge_already_refunded")
}
