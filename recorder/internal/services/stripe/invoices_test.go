package stripe

import (
	"strings"
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func subscriber(t *testing.T) trial {
	store := emptyStore(t)
	const plan = `"amount": 900, "currency": "eur", "customer": "cus_a", "subscription": "sub_1"`
	must(store.Load(t.Context(), "charges", rows(`
		{"id": "ch_1", "invoice": "in_1", "created": "2026-02-01", "status": "failed", `+plan+`}
		{"id": "ch_2", "invoice": "in_1", "created": "2026-02-02", `+plan+`}
		{"id": "ch_3", "invoice": "in_2", "created": "2026-03-01", "payment_intent": "pi_3", "payment_method": "pm_1", `+plan+`,
		 "payment_method_details": {"type": "card", "card": {"last4": "4242"}}}
		{"id": "ch_4", "created": "2026-03-02", "amount": 50, "currency": "eur", "customer": "cus_a"}
		{"id": "ch_5", "invoice": "in_3", "created": "2026-04-01", `+plan+`}`)))
	must(store.Load(t.Context(), "subscriptions", rows(`
		{"id": "sub_1", "customer": "cus_a", "created": 1, "current_period_end": 1775001600}
		{"id": "sub_2", "customer": "cus_a", "created": 1,
		 "items": {"data": [{"id": "si_2", "current_period_start": 1775001600, "current_period_end": 1777593600}]}}`)))
	return open(t, store, day(10))
}

func TestRefundOfASubscriptionsLastInvoice(t *testing.T) {
	tr := subscriber(t)
	subscription := must(tr.Subscriptions.Get("sub_1", &sdk.SubscriptionParams{Expand: []*string{new("latest_invoice.payment_intent")}}))
	must(tr.Refunds.New(&sdk.RefundParams{PaymentIntent: &subscription.LatestInvoice.PaymentIntent.ID}))
	tr.did(`applied refund {"amount":900,"charge":"ch_3","currency":"eur","customer":"cus_a","payment_intent":"pi_3"}`)
}

func TestWhatOldAndNewVersionsRead(t *testing.T) {
	tr, id := subscriber(t), ""
	for _, s := range []struct{ line, want string }{
		{"GET /v1/invoices?subscription=sub_1", `{"data.0.id": "in_2", "data.1.charge": "ch_2", "data.1.status": "paid", "data.2": null}`},
		{"GET /v1/invoices?customer=cus_a&limit=1", `{"data.0.amount_paid": 900, "has_more": true}`},
		{"GET /v1/invoices?starting_after=in_2", `{"data.0.id": "in_1", "has_more": false}`},
		{"GET /v1/invoices?status=open", `{"data": []}`},
		{"GET /v1/invoices/in_3", `{"error.code": "resource_missing"}`},
		{"GET /v1/invoices/in_2?expand[]=payments.data.payment.payment_intent&expand[]=parent.subscription_details.subscription",
			`{"payments.data.0.payment.payment_intent.id": "pi_3", "parent.subscription_details.subscription.id": "sub_1"}`},
		{"GET /v1/invoice_payments?invoice=in_2", `{"data.0.payment.payment_intent": "pi_3"}`},
		{"GET /v1/invoice_payments?payment[type]=payment_intent&payment[payment_intent]=pi_3&expand[]=data.invoice", `{"data.0.invoice.id": "in_2"}`},
		{"GET /v1/payment_intents/pi_3?expand[]=payment_method", `{"payment_method.id": "pm_1", "payment_method.card.last4": "4242"}`},
		{"GET /v1/subscriptions/sub_1", `{"items.data.0.current_period_end": 1775001600}`},
		{"GET /v1/subscriptions/sub_2", `{"items.data.0.id": "si_2", "items.data.0.current_period_end": null, "latest_invoice": null}`},
		{"GET /v1/subscriptions?current_period_end[gt]=1775001599", `{"data.0.id": "sub_1", "data.1": null}`},
		{"POST /v1/refunds?charge=ch_3&amount=300&expand[]=customer", `{"customer.id": "cus_a"}`},
		{"POST /v1/credit_notes?invoice=in_2&amount=200&refunds[0][refund]=$ID&refunds[0][amount_refunded]=200&expand[]=refunds.refund",
			`{"refunds.0.amount_refunded": 200, "refunds.0.refund.amount": 300}`},
		{"POST /v1/credit_notes?invoice=in_2&amount=100&credit_amount=100&expand[]=invoice", `{"invoice.post_payment_credit_notes_amount": 300}`},
		{"GET /v1/customers/cus_a/balance_transactions?invoice=in_1", `{"data": []}`},
		{"GET /v1/customers/cus_a/balance_transactions?invoice=in_2", `{"data.0.amount": -100}`},
	} {
		_, reply := tr.call(strings.ReplaceAll(s.line, "$ID", id), "")
		for path, want := range fields(s.want) {
			equal(t, s.line+": "+path, valueAt(reply, path), want)
		}
		id = reply.id()
	}
}

func TestAHistoryWithoutAColumnDoesNotClaimThatThereAreNoInvoices(t *testing.T) {
	tr := open(t, shop(t), day(10))
	status, _ := tr.call("GET /v1/invoices?subscription=sub_1", "")
	if problems := tr.recording().Problems; status != 404 || len(problems) != 1 || !strings.Contains(problems[0].Message, "as subscription") {
		t.Errorf("got %d and %+v", status, problems)
	}
}

func TestARefundTellsWhoseMoneyItTakes(t *testing.T) {
	tr := open(t, shop(t), day(10))
	params := &sdk.RefundParams{Charge: new("ch_2"), ReverseTransfer: new(true), RefundApplicationFee: new(true)}
	params.SetStripeAccount("acct_1")
	must(tr.Refunds.New(params))
	tr.did(`applied refund {"amount":8000,"charge":"ch_2","currency":"eur","customer":"cus_ann",` +
		`"refund_application_fee":true,"reverse_transfer":true,"stripe_account":"acct_1"}`)
}
