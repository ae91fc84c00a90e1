package stripe

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/replaydiff/replaydiff/recorder"
)

// A step is a request with an optional idempotency key, and the status and the fields (by path) of its reply.
// $ID stands for the id in the last good reply to a POST.
type step struct {
	line, body, key string
	status          int
	want            string
}

const newHold = "amount=2000&currency=eur&customer=cus_ann&payment_method=pm_1Production&capture_method=manual&confirm=true" +
	"&automatic_payment_methods[enabled]=true&automatic_payment_methods[allow_redirects]=never"

// contract is what an agent can rely on in every mode, on the shop's history.
var contract = []struct {
	name  string
	day   int
	steps []step
}{
	{"a refund can be read back", 10, []step{
		{"POST /v1/refunds", "payment_intent=pi_1&amount=1000&metadata[op]=7&expand[]=charge", "", 200,
			`{"amount": 1000, "status": "succeeded", "payment_intent": "pi_1", "metadata.op": "7", "charge.customer": "cus_ann"}`},
		{"GET /v1/refunds/$ID", "", "", 200, `{"id": "$ID", "charge": "ch_1", "currency": "eur"}`},
		{"POST /v1/refunds/$ID", "metadata[op]=8", "", 200, `{"metadata.op": "8"}`},
		{"GET /v1/charges/ch_1", "", "", 200, `{"amount_refunded": 1000, "created": 1772366400, "metadata.order": "88"}`},
		{"GET /v1/refunds?charge=ch_1", "", "", 200, `{"data.0.id": "$ID", "data.1": null}`},
		{"GET /v1/charges/search?query=refunded:'false'", "", "", 200, `{"data.0.id": "ch_2", "data.1.id": "ch_1"}`},
	}},
	{"earlier refunds count", 10, []step{
		{"POST /v1/refunds", "charge=ch_2&amount=8001", "", 400, `{"error.param": "amount"}`},
		{"POST /v1/charges/ch_2/refunds", "reason=fraudulent", "", 200, `{"amount": 8000, "reason": "fraudulent"}`},
		{"POST /v1/refunds", "charge=ch_2", "", 400,
			`{"error.code": "charge_already_refunded", "error.message": "Charge ch_2 has already been refunded."}`},
		{"GET /v1/charges/ch_2", "", "", 200, `{"amount_refunded": 9000, "refunded": true}`},
	}},
	{"a key is honoured", 10, []step{
		{"POST /v1/refunds", "charge=ch_1&amount=100", "op-1", 200, `{}`},
		{"POST /v1/refunds", "charge=ch_1&amount=100", "op-1", 200, `{"id": "$ID"}`},
		{"POST /v1/refunds", "charge=ch_1&amount=200", "op-1", 400, `{"error.type": "idempotency_error"}`},
		{"GET /v1/charges/ch_1", "", "", 200, `{"amount_refunded": 100}`},
	}},
	{"another trial may use the same key, and sees no future", 10, []step{
		{"POST /v1/refunds", "charge=ch_1", "op-1", 200, `{"amount": 4700}`},
		{"POST /v1/refunds", "charge=ch_4", "", 404, `{"error.code": "resource_missing"}`},
		{"GET /v1/charges", "", "", 200, `{"data.0.id": "ch_3", "data.3": null}`},
	}},
	{"an open dispute is conceded", 10, []step{
		{"POST /v1/refunds", "charge=ch_3", "", 400, `{"error.type": "invalid_request_error"}`},
		{"POST /v1/disputes/dp_1/close", "", "", 200, `{"id": "dp_1", "charge": "ch_3", "status": "lost", "created": 1772971200}`},
		{"POST /v1/disputes/dp_1/close", "", "", 400, `{}`},
	}},
	{"an open dispute is answered", 10, []step{
		{"POST /v1/charges/ch_3/dispute", "evidence[customer_name]=Bo&submit=false", "", 200, `{"status": "needs_response"}`},
		{"POST /v1/disputes/dp_1", "evidence[shipping_carrier]=DHL", "", 200, `{"status": "under_review", "evidence.customer_name": "Bo"}`},
		{"GET /v1/disputes/dp_1", "", "", 200, `{"status": "under_review"}`},
	}},
	{"a dispute under review takes no more evidence", 12, []step{
		{"POST /v1/disputes/dp_1", "evidence[shipping_carrier]=DHL", "", 400, `{}`},
	}},
	{"a won dispute frees its charge", 20, []step{
		{"POST /v1/refunds", "charge=ch_3&amount=200", "", 200, `{"currency": "jpy"}`},
	}},
	{"a disputed charge was partly refunded", 22, []step{
		{"POST /v1/refunds", "charge=ch_2&amount=1", "", 400, `{}`},
		{"GET /v1/charges/ch_2", "", "", 200, `{"amount": 9000, "amount_refunded": 1000}`},
		{"POST /v1/disputes/dp_2", "metadata[seen]=yes", "", 200, `{"status": "lost"}`},
	}},
	{"credit by any route adds up", 10, []step{
		{"POST /v1/customers/cus_ann/balance_transactions", "amount=-500&currency=eur", "", 200, `{"customer": "cus_ann"}`},
		{"POST /v1/customers/cus_ann", "balance=-800", "", 200, `{"balance": -800, "name": "Ann"}`},
		{"POST /v1/credit_notes", "invoice=in_1&amount=300&credit_amount=100&refund_amount=200", "", 200, `{}`},
		{"GET /v1/customers/cus_ann", "", "", 200, `{"balance": -900}`},
		{"POST /v1/refunds", "charge=ch_1", "", 200, `{"amount": 4500}`},
		{"GET /v1/charges/ch_1", "", "", 200, `{"amount_refunded": 4700}`},
	}},
	{"a new payment is captured and refunded", 10, []step{
		{"POST /v1/payment_intents", newHold, "", 200, `{"status": "requires_capture", "payment_method": "pm_1Production"}`},
		{"POST /v1/payment_intents/$ID/capture", "", "", 200, `{"status": "succeeded", "customer": "cus_ann"}`},
		{"POST /v1/refunds", "payment_intent=$ID", "", 200, `{"amount": 2000}`},
	}},
	{"a subscription ends, and a customer goes", 10, []step{
		{"DELETE /v1/subscriptions/sub_1", "", "", 200, `{"status": "canceled"}`},
		{"DELETE /v1/customers/cus_ann", "", "", 200, `{"id": "cus_ann", "deleted": true}`},
		{"POST /v1/refunds", "charge=ch_1", "", 200, `{"amount": 4700}`},
	}},
}

func contractShop(t *testing.T) *Store {
	store := shop(t)
	must(store.Load(t.Context(), "disputes", rows(`
		{"id": "dp_2", "charge": "ch_2", "status": "lost", "created": "2026-03-21T00:00:00Z", "closed": "2026-03-22T00:00:00Z"}`)))
	return store
}

func TestContractEmbedded(t *testing.T) { playContract(t, contractShop(t)) }

func TestContractAgainstTheStandIn(t *testing.T) {
	checkTestMode(t, unhurried(t, emptyStore(t).StandIn(realKey)))
}

func TestContractAgainstStripe(t *testing.T) {
	key := os.Getenv("STRIPE_TEST_KEY")
	if key == "" {
		t.Skip("set STRIPE_TEST_KEY to run the contract against a test account at Stripe")
	}
	checkTestMode(t, must(NewUpstream(key, "")))
}

// checkTestMode plays the contract, and wants embedded mode's recordings but for times and the wording of errors.
func checkTestMode(t *testing.T, upstream *Upstream) {
	store := contractShop(t)
	want := playContract(t, store)
	store.Use(upstream)
	got := playContract(t, store)
	if diff := cmp.Diff(want, got,
		cmpopts.IgnoreFields(recorder.Event{}, "Millis"), cmpopts.IgnoreFields(recorder.Action{}, "Refusal"),
		cmpopts.IgnoreMapEntries(func(name string, _ any) bool { return name == "error" }),
	); diff != "" {
		t.Errorf("recordings (-embedded +test mode):\n%s", diff)
	}
}

func playContract(t *testing.T, store *Store) map[string]recorder.Recording {
	recordings := map[string]recorder.Recording{}
	for _, c := range contract {
		tr, id := open(t, store, day(c.day)), ""
		for _, s := range c.steps {
			fill := strings.NewReplacer("$ID", id).Replace
			status, reply := tr.call(fill(s.line), fill(s.body), "Idempotency-Key", s.key)
			what := fmt.Sprintf("%s: %s %s", c.name, s.line, s.body)
			equal(t, what, status, s.status)
			for path, want := range fields(fill(s.want)) {
				equal(t, what+": "+path, valueAt(reply, path), want)
			}
			if status == 200 && strings.HasPrefix(s.line, "POST") {
				id = reply.id()
			}
		}
		recording, err := tr.account.journal.Recording()
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		recordings[c.name] = recording
	}
	return recordings
}

func valueAt(o object, path string) any {
	var value any = map[string]any(o)
	for name := range strings.SplitSeq(path, ".") {
		hash, _ := value.(map[string]any)
		items, _ := value.([]any)
		value = hash[name]
		for i, item := range items {
			if fmt.Sprint(i) == name {
				value = item
			}
		}
	}
	return value
}
