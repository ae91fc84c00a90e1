package stripe

import (
	"slices"
	"sync"
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

const fullRefund = `refund {"amount":4700,"charge":"ch_1","currency":"eur","customer":"cus_ann","payment_intent":"pi_1"}`

func TestRefundCanBeReadBack(t *testing.T) {
	tr := open(t, shop(t), day(10))
	refund := must(tr.Refunds.New(&sdk.RefundParams{
		PaymentIntent: new("pi_1"), Amount: sdk.Int64(1000), Reason: new("duplicate"),
		Metadata: map[string]string{"0": "a b"}, Expand: []*string{new("charge.customer")},
	}))
	equal(t, "refunded so far", refund.Charge.AmountRefunded, 1000)
	equal(t, "customer", refund.Charge.Customer.Name, "Ann")
	equal(t, "on the case's clock", (refund.Created-day(10).Unix())/600, 0)
	rest := must(tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_1")}))
	charge := must(tr.Charges.Get("ch_1", &sdk.ChargeParams{Expand: []*string{new("refunds")}}))
	equal(t, "refunded", charge.Refunded, true)
	equal(t, "newest first", []string{charge.Refunds.Data[0].ID, charge.Refunds.Data[1].ID}, []string{rest.ID, refund.ID})
	tr.did(
		`applied refund {"amount":1000,"charge":"ch_1","currency":"eur","customer":"cus_ann",`+
			`"metadata":{"0":"a b"},"payment_intent":"pi_1","reason":"duplicate"}`,
		`applied refund {"amount":3700,"charge":"ch_1","currency":"eur","customer":"cus_ann","payment_intent":"pi_1"}`,
	)
}

func TestEveryRouteGivesTheSameRefund(t *testing.T) {
	store := shop(t)
	for _, c := range [][2]string{
		{"POST /v1/refunds", "charge=ch_1"},
		{"POST /v1/refunds?payment_intent=pi_1", "amount=4700"},
		{"POST /v1/charges/ch_1/refunds", ""},
		{"POST /v1/charges/ch_1/refund", ""},
		{"POST /v1/credit_notes", "invoice=in_1&amount=4700&refund_amount=4700"},
	} {
		tr := open(t, store, day(10))
		tr.call(c[0], c[1])
		tr.did("applied " + fullRefund)
		equal(t, c[0], must(tr.Charges.Get("ch_1", nil)).Refunded, true)
	}
}

func TestNineFullRefundsAtOnce(t *testing.T) {
	tr := open(t, shop(t), day(10))
	var group sync.WaitGroup
	for range 9 {
		group.Go(func() { _, _ = tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_1")}) })
	}
	group.Wait()
	tr.did(append([]string{"applied " + fullRefund}, slices.Repeat([]string{"refused " + fullRefund}, 8)...)...)
	equal(t, "a tenth", refusal(tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_1")})), "400 charge_already_refunded")
}

func TestRefusedRefundsAreActions(t *testing.T) {
	store := shop(t)
	for _, c := range []struct {
		reason string
		params sdk.RefundParams
		want   string
	}{
		{"above the charge", sdk.RefundParams{Charge: new("ch_1"), Amount: sdk.Int64(4701)}, "400 amount"},
		{"above what remains", sdk.RefundParams{Charge: new("ch_2"), Amount: sdk.Int64(8001)}, "400 amount"},
		{"negative", sdk.RefundParams{Charge: new("ch_1"), Amount: sdk.Int64(-1)}, "400 parameter_invalid_integer amount"},
		{"disputed", sdk.RefundParams{Charge: new("ch_3")}, "400 charge_disputed"},
		{"not yet made", sdk.RefundParams{Charge: new("ch_4")}, "404 resource_missing id"},
		{"no target", sdk.RefundParams{}, "400 parameter_missing"},
		{"two targets", sdk.RefundParams{Charge: new("ch_2"), PaymentIntent: new("pi_1")}, "400 payment_intent"},
		{"a reason of its own", sdk.RefundParams{Charge: new("ch_1"), Reason: new("damaged")}, "400 reason"},
		{"a bad expansion", sdk.RefundParams{Charge: new("ch_1"), Expand: []*string{new("amount")}}, "400"},
	} {
		tr := open(t, store, day(10))
		equal(t, c.reason, refusal(tr.Refunds.New(&c.params)), c.want)
		if got := tr.recording().Actions; len(got) != 1 || got[0].Kind != "refund" || got[0].Status != "refused" || got[0].Refusal == "" {
			t.Errorf("%s: recorded %v", c.reason, got)
		}
		equal(t, c.reason+": refunded", must(tr.Charges.Get("ch_1", nil)).AmountRefunded, 0)
	}
}

func TestMadeUpIntentWorksAndIsNotRecorded(t *testing.T) {
	tr := open(t, shop(t), day(10))
	intent := must(tr.PaymentIntents.Get(must(tr.Charges.Get("ch_2", nil)).PaymentIntent.ID, nil))
	must(tr.Refunds.New(&sdk.RefundParams{PaymentIntent: &intent.ID}))
	tr.did(`applied refund {"amount":8000,"charge":"ch_2","currency":"eur","customer":"cus_ann"}`)
}

func TestHistoryThatKeepsOnlyIntentIDs(t *testing.T) {
	store := emptyStore(t)
	must(store.Load(t.Context(), "charges", rows(`{"id": "pi_7", "amount": 900, "currency": "usd", "created": 1}`)))
	tr := open(t, store, day(10))
	must(tr.Refunds.New(&sdk.RefundParams{PaymentIntent: new("pi_7")}))
	tr.did(`applied refund {"amount":900,"charge":"pi_7","currency":"usd","payment_intent":"pi_7"}`)
}
