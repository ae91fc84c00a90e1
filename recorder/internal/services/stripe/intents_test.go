package stripe

import (
	"testing"
	"time"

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

func TestIntentIsReadOffItsFirstCharge(t *testing.T) {
	store := emptyStore(t)
	must(store.Load(t.Context(), "charges", rows(`
		{"id": "ch_1", "payment_intent": "pi_b", "amount": 100, "currency": "eur", "created": "2026-03-01", "status": "failed"}
		{"id": "ch_2", "payment_intent": "pi_c", "amount": 200, "currency": "eur", "created": "2026-03-02"}
		{"id": "ch_3", "payment_intent": "pi_a", "amount": 300, "currency": "eur", "created": "2026-03-02"}
		{"id": "ch_4", "payment_intent": "pi_b", "amount": 400, "currency": "eur", "created": "2026-03-03"}`)))
	tr := open(t, store, day(10))
	_, all := tr.call("GET /v1/payment_intents", "")
	equal(t, "each once, newest first", ids(all), "pi_c pi_a pi_b")
	_, rest := tr.call("GET /v1/payment_intents?starting_after=pi_c", "")
	equal(t, "the page after one of the same moment", ids(rest), "pi_a pi_b")
	equal(t, "created", must(tr.PaymentIntents.Get("pi_b", nil)).Created, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC).Unix())
}
