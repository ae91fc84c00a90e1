package stripe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/saved"
)

// historyOf loads files as stripe.history does. In them, @7 stands for day(7) in Unix seconds.
func historyOf(t testing.TB, files ...string) *Store {
	dir := t.TempDir()
	for i, content := range files {
		for n := 60; n >= 0; n-- {
			content = strings.ReplaceAll(content, "@"+number(int64(n)).String(), number(day(n).Unix()).String())
		}
		if err := os.WriteFile(filepath.Join(dir, string(rune('a'+i))), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	store := emptyStore(t)
	if err := store.LoadHistory(t.Context(), saved.Read(dir)); err != nil {
		t.Fatal(err)
	}
	return store
}

// shown gives the values at some dotted paths of an object as it was at a moment, in JSON.
func shown(t testing.TB, store *Store, at time.Time, k kind, id string, paths ...string) string {
	v := store.view(t.Context(), at)
	o := object(fields(string(must(json.Marshal(v.get(k, id).public())))))
	equal(t, "error", v.err, nil)
	var values []string
	for _, path := range paths {
		var value any = map[string]any(o)
		for field := range strings.SplitSeq(path, ".") {
			if items := objectsIn(value); len(items) > 0 {
				value = map[string]any(items[0])
			}
			value = whole(value)[field]
		}
		values = append(values, strings.Trim(string(must(json.Marshal(value))), `"`))
	}
	return strings.Join(values, " ")
}

func TestHistoryIsServedAsItWas(t *testing.T) {
	store := historyOf(t, `{"format": 1}`, `{"object": "list", "data": [
		{"id": "TEN", "object": "coupon", "created": @1, "valid": false, "max_redemptions": 1, "times_redeemed": 1},
		{"id": "prod_1", "object": "product", "created": @1, "name": "Pro"},
		{"id": "cus_1", "object": "customer", "created": @1, "email": "new@example.com", "balance": -700, "currency": "eur"},
		{"id": "cbtxn_1", "customer": "cus_1", "amount": -200, "ending_balance": -200, "currency": "eur", "created": @3},
		{"id": "cbtxn_2", "customer": "cus_1", "amount": -500, "ending_balance": -700, "currency": "eur", "created": @12},
		{"id": "sub_1", "object": "subscription", "created": @1, "customer": {"id": "cus_1", "object": "customer"}, "status": "canceled",
		 "canceled_at": @11, "cancel_at": @32, "ended_at": @32, "cancel_at_period_end": true,
		 "discounts": [{"id": "di_1", "object": "discount", "start": @13, "subscription": "sub_1", "source": {"coupon": "TEN"}}],
		 "items": {"data": [{"id": "si_1", "current_period_start": @1, "current_period_end": @32, "price": {"id": "price_b"}}]}},
		{"id": "in_1", "object": "invoice", "created": @2, "customer": "cus_1", "status": "void", "amount_due": 900,
		 "parent": {"subscription_details": {"subscription": "sub_1"}}, "status_transitions": {"finalized_at": @2, "voided_at": @11}},
		{"id": "in_2", "object": "invoice", "created": @1, "status": "paid", "post_payment_credit_notes_amount": 300,
		 "payments": {"data": [{"id": "inpay_1", "object": "invoice_payment", "payment": {"payment_intent": "pi_1"}}]}},
		{"id": "cn_1", "object": "credit_note", "created": @4, "invoice": "in_2", "amount": 100},
		{"id": "cn_2", "object": "credit_note", "created": @14, "invoice": "in_2", "amount": 200},
		{"id": "ch_1", "object": "charge", "created": @1, "amount": 900, "currency": "eur", "payment_intent": "pi_1", "amount_refunded": 200,
		 "refunds": {"data": [{"id": "re_1", "amount": 200, "created": @14}]}}]}`,
		`{"id": "evt_1", "object": "event", "type": "customer.updated", "created": @15, "data": {
		  "object": {"id": "cus_1", "email": "new@example.com"}, "previous_attributes": {"email": "old@example.com"}}}
		 {"id": "evt_2", "object": "event", "type": "customer.subscription.updated", "created": @9, "data": {
		  "object": {"id": "sub_1", "status": "active", "items": {"data": [{"id": "si_1", "price": {"id": "price_b"}}]}},
		  "previous_attributes": {"items": {"data": [{"id": "si_1", "price": {"id": "price_a"}}]}}}}`)
	must(store.Load(t.Context(), "customers", rows(`{"id": "cus_1", "phone": "+31 20 555"}`)))
	for _, c := range []struct {
		day             int
		kind            kind
		id, paths, want string
	}{
		{10, "product", "prod_1", "name", "Pro"},
		{0, "product", "prod_1", "name", "null"},
		{10, "coupon", "TEN", "valid times_redeemed", "true 0"},
		{14, "coupon", "TEN", "valid times_redeemed", "false 1"},
		{2, customers, "cus_1", "balance", "0"},
		{10, customers, "cus_1", "email balance phone", "old@example.com -200 +31 20 555"},
		{16, customers, "cus_1", "email balance", "new@example.com -700"},
		{8, subscriptions, "sub_1", "items.data.price.id", "price_a"},
		{10, subscriptions, "sub_1", "status cancel_at_period_end canceled_at discounts customer items.data.price.id",
			"active false null [] cus_1 price_b"},
		{20, subscriptions, "sub_1", "status cancel_at_period_end ended_at discount.coupon.id current_period_end", "active true null TEN 1775044800"},
		{33, subscriptions, "sub_1", "status ended_at", "canceled 1775044800"},
		{10, invoices, "in_1", "status amount_remaining status_transitions.voided_at subscription", "open 900 null sub_1"},
		{12, invoices, "in_1", "status", "void"},
		{10, invoices, "in_2", "post_payment_credit_notes_amount charge", "100 ch_1"},
		{10, charges, "ch_1", "amount_refunded refunds invoice", "0 null in_2"},
		{15, charges, "ch_1", "amount_refunded", "200"},
	} {
		equal(t, c.id+" "+c.paths, shown(t, store, day(c.day), c.kind, c.id, strings.Fields(c.paths)...), c.want)
	}
	asked := recorder.Action{Kind: "stripe.subscription.update", Fields: fields(`{"id": "sub_1", "items": [{"id": "si_1", "price": "price_c"}]}`)}
	equal(t, "parameters as their effect", must(store.Complete(t.Context(), day(10), asked)).Fields,
		fields(`{"id": "sub_1", "items": [{"price": "price_c", "quantity": 1}]}`))
	_, found := open(t, store, day(10)).call("GET /v1/customers?email=old@example.com", "")
	equal(t, "found by the address of the time", ids(found), "cus_1")
}

func TestEventsDoNotReachAcrossAGapBetweenPulls(t *testing.T) {
	const event = `{"id": "evt_1", "object": "event", "type": "customer.created", "created": @1, "data": {"object": {"id": "cus_1"}}}`
	for manifest, want := range map[string]bool{`{"format": 1}`: true, `{"format": 1, "gaps": [{"from": @2, "until": @9}]}`: false} {
		store := historyOf(t, event, manifest)
		equal(t, "within the gap", store.view(t.Context(), day(5)).eventsReach(object{}), want)
		equal(t, "after it", store.view(t.Context(), day(10)).eventsReach(object{}), true)
	}
}
