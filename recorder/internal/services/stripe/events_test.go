package stripe

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// eventsOf has requests, each a line, a body and a key, and the types of the events that Stripe's documentation gives them.
var eventsOf = []struct {
	reason, want string
	calls        [][3]string
}{
	{"a partial refund tells of its charge too", "refund.created charge.refunded", [][3]string{{"POST /v1/refunds", "charge=ch_1&amount=100"}}},
	{"a replay and a refusal change nothing", "refund.created charge.refunded", [][3]string{
		{"POST /v1/refunds", "charge=ch_1", "op"}, {"POST /v1/refunds", "charge=ch_1", "op"}, {"POST /v1/refunds", "charge=ch_1"},
	}},
	{"nor does a read, or a write of what is there", "", [][3]string{{"GET /v1/charges/ch_1"}, {"POST /v1/customers/cus_ann", "name=Ann"}}},
	{"a label", "charge.updated", [][3]string{{"POST /v1/charges/ch_1", "metadata[seen]=yes"}}},
	{"a note that pays out in two ways", "refund.created charge.refunded credit_note.created invoice.updated customer.updated", [][3]string{
		{"POST /v1/credit_notes", "invoice=in_1&amount=300&credit_amount=100&refund_amount=200"},
	}},
	{"a credit has no type of its own", "customer.updated", [][3]string{
		{"POST /v1/customers/cus_ann/balance_transactions", "amount=-500&currency=eur"},
	}},
	{"an end that is only scheduled is an update", "customer.subscription.updated customer.subscription.deleted", [][3]string{
		{"POST /v1/subscriptions/sub_1", "cancel_at_period_end=true"}, {"DELETE /v1/subscriptions/sub_1"},
	}},
	{"subscriptions go with their customer", "customer.subscription.deleted customer.deleted", [][3]string{{"DELETE /v1/customers/cus_ann"}}},
	{"a dispute", "charge.dispute.updated charge.dispute.closed", [][3]string{
		{"POST /v1/disputes/dp_1", "evidence[customer_name]=Bo&submit=false"}, {"POST /v1/disputes/dp_1/close"},
	}},
	{"a hold", "payment_intent.created charge.succeeded payment_intent.amount_capturable_updated", [][3]string{{"POST /v1/payment_intents", newHold}}},
}

func announced(tr trial) *[]object {
	all := new([]object)
	tr.account.announce = func(made []object) { *all = append(*all, made...) }
	return all
}

func TestWritesSendTheirEventsInBothModes(t *testing.T) {
	store := shop(t)
	for _, upstream := range []*Upstream{nil, unhurried(t, emptyStore(t).StandIn(realKey))} {
		store.Use(upstream)
		for _, c := range eventsOf {
			tr := open(t, store, day(10))
			sent := announced(tr)
			for _, call := range c.calls {
				tr.call(call[0], call[1], "Idempotency-Key", call[2])
			}
			var types []string
			for _, event := range *sent {
				types = append(types, event.text("type"))
			}
			equal(t, c.reason, strings.Join(types, " "), c.want)
		}
	}
}

func TestEachEventTypeIsOneOfStripesAndListedOnce(t *testing.T) {
	known := descriptions(t)[1].parameters("POST /v1/webhook_endpoints").Properties["enabled_events"].Items.Enum
	for i, listed := range eventTypes {
		twice := slices.ContainsFunc(eventTypes[:i], func(other eventType) bool { return other.name == listed.name })
		if twice || !slices.Contains(known, any(listed.name)) {
			t.Errorf("%s is unknown to Stripe, or would be sent twice", listed.name)
		}
	}
}

func TestEventsAreListedAsTheyWereSent(t *testing.T) {
	tr := open(t, shop(t), day(10))
	refund := must(tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_1"), Amount: new(int64(100)), Params: sdk.Params{IdempotencyKey: new("op")}}))
	tr.call("POST /v1/charges/ch_1", "metadata[seen]=yes&description=Boots", "Stripe-Version", "2025-03-31.basil")

	_, list := tr.call("GET /v1/events?created[gte]=1773144000", "")
	for path, want := range fields(`{
		"data.0.type": "charge.updated", "data.0.api_version": "2025-03-31.basil", "data.0.request.idempotency_key": null,
		"data.0.data.previous_attributes": {"description": null, "metadata": {"seen": null}},
		"data.1.type": "charge.refunded", "data.1.data.previous_attributes": {"amount_refunded": 0},
		"data.1.data.object.amount_refunded": 100, "data.1.data.object.description": null,
		"data.2.type": "refund.created", "data.2.data.previous_attributes": null, "data.3": null}`) {
		equal(t, path, valueAt(list, path), want)
	}
	first := must(tr.Events.Get(valueAt(list, "data.2.id").(string), nil))
	equal(t, "its object", first.GetObjectValue("id"), refund.ID)
	equal(t, "its request", *first.Request, sdk.EventRequest{ID: refund.LastResponse.RequestID, IdempotencyKey: "op"})
	equal(t, "doubts", len(tr.recording().Doubts), 0)

	for query, want := range map[string]int{"type=charge.*": 2, "types[]=refund.created&types[]=charge.updated": 2, "type=payout.paid": 0} {
		_, list := tr.call("GET /v1/events?"+query, "")
		equal(t, query, len(list["data"].([]any)), want)
	}
	equal(t, "doubts, as Stripe would have listed earlier ones", len(tr.recording().Doubts), 1)
}

func TestStripeGoVerifiesAWebhook(t *testing.T) {
	tr := open(t, shop(t), day(10))
	sent := announced(tr)
	// The application's version counts, whoever makes the write.
	tr.account.For(journal.New(day(10)).As("shop"), apiKey).addEvents(nil, &request{method: http.MethodGet, version: sdk.APIVersion})
	tr.call("POST /v1/refunds", "charge=ch_1", "Stripe-Version", "2025-03-31.basil")

	sender, body := new(section), asWebhooks(*sent)[0].Body
	_, secret := sender.WebhookSecret()
	verify := func(secret string, at time.Time) error {
		_, err := webhook.ConstructEvent(body, sender.SignWebhook(body, secret, at).Get("Stripe-Signature"), secret)
		return err
	}
	if now, then := verify(secret, time.Now()), verify(secret, time.Now().Add(-time.Hour)); now != nil || then == nil {
		t.Errorf("signed now: %v; signed an hour ago: %v", now, then)
	}
}
