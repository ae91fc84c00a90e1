package stripe

import (
	"fmt"
	"slices"

	sdk "github.com/stripe/stripe-go/v76"
)

func (t *twins) mirrorCharge(v *view, charge object) error {
	if !t.settled(charges, charge.id()) && canHaveTwin(charge, v.disputeOf(charge.id())) {
		if err := t.pay(v, charge); err != nil {
			return err
		}
	}
	twin := t.theirs[reference{charges, charge.id()}]
	if twin == "" {
		return nil
	}
	for _, refund := range t.unsettled(v, every(refunds).where("charge", charge.id()).such(countsAsPaidOut)) {
		made, err := t.upstream.api.Refunds.New(&sdk.RefundParams{Params: t.params(v), Charge: &twin, Amount: new(refund.number("amount"))})
		if err != nil {
			return explain("copy an earlier refund of charge "+charge.id(), err)
		}
		if refund.text("status") != string(sdk.RefundStatusSucceeded) {
			made.ID = "" // it holds the money, but has another status
		}
		t.bind(refunds, refund.id(), made.ID)
	}
	return nil
}

// canHaveTwin is false for the states that no test card leads to.
func canHaveTwin(charge, dispute object) bool {
	if !charge.flag("captured") {
		return charge.flag("paid") && !charge.flag("refunded") && dispute == nil
	}
	if dispute == nil {
		return true
	}
	payable := remaining(charge) >= max(minimums[charge.text("currency")], 1)
	return payable && slices.Contains(twinnedDisputes, sdk.DisputeStatus(dispute.text("status")))
}

// pay makes the twins of a charge, its payment intent, its customer and its dispute.
func (t *twins) pay(v *view, charge object) error {
	params := &sdk.PaymentIntentParams{
		Params: t.params(v), Metadata: t.label(),
		Amount: new(refundable(charge)), Currency: new(charge.text("currency")),
		PaymentMethod: new(cardMethod), Confirm: new(true), CaptureMethod: new(string(sdk.PaymentIntentCaptureMethodAutomatic)),
		AutomaticPaymentMethods: &sdk.PaymentIntentAutomaticPaymentMethodsParams{Enabled: new(true), AllowRedirects: new("never")},
	}
	if !charge.flag("captured") {
		params.CaptureMethod = new(string(sdk.PaymentIntentCaptureMethodManual))
	}
	customer, err := t.of(v, customers, charge.text("customer"))
	if err != nil {
		return err
	}
	if customer != "" && !v.get(customers, charge.text("customer")).flag("deleted") {
		params.Customer = &customer
	}
	dispute := v.disputeOf(charge.id())
	if dispute != nil {
		params.PaymentMethod, params.Amount = new(disputeMethod), new(t.reduce(v, charge))
	}
	intent, err := t.upstream.api.PaymentIntents.New(params)
	if err == nil && intent.LatestCharge == nil {
		err = fmt.Errorf("its payment has the status %q, and no charge", intent.Status)
	}
	if err != nil {
		return explain("make a twin of charge "+charge.id(), err)
	}
	t.bind(charges, charge.id(), intent.LatestCharge.ID)
	if v.latestCharge(charge.text("payment_intent")).id() == charge.id() {
		t.bind(intents, charge.text("payment_intent"), intent.ID)
	}
	if dispute == nil {
		return nil
	}
	return t.mirrorDispute(v, dispute, intent.LatestCharge.ID)
}
