package stripe

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestEachCaseSeesItsOwnMoment(t *testing.T) {
	store := shop(t)
	refunded := day(10).Add(250 * time.Millisecond)
	for _, c := range []struct {
		reason     string
		at         time.Time
		path, want string
	}{
		{
			"the person's refund is a microsecond away", refunded.Add(-time.Microsecond), "charges/ch_1",
			`{"amount_refunded": 0, "refunded": false, "status": "succeeded", "currency": "eur", "metadata": {"order": "88"}, "note": null}`,
		},
		{"an object exists at its very moment", refunded, "charges/ch_1", `{"amount_refunded": 4700, "refunded": true}`},
		{"refunds without ids count, and failed ones do not", day(10), "charges/ch_2", `{"amount_refunded": 1000, "refunded": false}`},
		{"a refund has its charge's currency", day(11), "refunds/re_1", `{"charge": "ch_1", "currency": "eur", "status": "succeeded"}`},
		{"the dispute is yet to come", day(7), "charges/ch_3", `{"disputed": false}`},
		{"the dispute has come", day(8), "charges/ch_3", `{"disputed": true}`},
		{
			"nobody has answered", day(10), "disputes/dp_1",
			`{"status": "needs_response", "amount": 1200, "evidence.uncategorized_text": null, "is_charge_refundable": false,
			"closed": null, "responded": null}`,
		},
		{"the answer is in", day(12), "disputes/dp_1", `{"status": "under_review", "evidence.uncategorized_text": "signed for"}`},
		{"the outcome is known", day(20), "charges/ch_3/dispute", `{"status": "won", "is_charge_refundable": true}`},
		{"it is not yet canceled", day(10), "subscriptions/sub_1", `{"status": "active", "canceled_at": null, "cancel_at_period_end": false}`},
		{"it is canceled", day(11), "subscriptions/sub_1", `{"status": "canceled", "canceled_at": 1773230400}`},
		{"a customer is as old as what names them, and has no credit yet", day(10), "customers/cus_ann", `{"name": "Ann", "balance": 0}`},
		{"a charge implies its customer", day(10), "customers/cus_bo", `{"object": "customer"}`},
		{"a charge implies its intent", day(10), "payment_intents/pi_1", `{"latest_charge": "ch_1", "status": "succeeded", "amount": 4700}`},
	} {
		status, got := open(t, store, c.at).call("GET /v1/"+c.path, "")
		equal(t, c.reason, status, 200)
		for name, want := range fields(c.want) {
			equal(t, c.reason+": "+name, valueAt(got, name), want)
		}
		if text := string(must(json.Marshal(got))); strings.Contains(text, `"_`) {
			t.Errorf("a private key is served: %s", text)
		}
	}
	tr := open(t, store, day(10))
	for _, future := range []string{"charges/ch_4", "customers/cus_cy", "refunds/re_1"} {
		status, _ := tr.call("GET /v1/"+future, "")
		equal(t, future, status, 404)
	}
}

func TestWritesStayInTheirCaseAndRepeatAlike(t *testing.T) {
	store := shop(t)
	first, second := open(t, store, day(10)), open(t, store, day(10))
	_, one := first.call("POST /v1/refunds", "charge=ch_1")
	status, other := second.call("POST /v1/refunds", "charge=ch_1")
	equal(t, "the second trial's refund", status, 200)
	equal(t, "its id", other.id(), one.id())
	equal(t, "minted", first.account.journal.Minted(one.id()), true)
}
