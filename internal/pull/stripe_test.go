package pull

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// add lists newest first, as Stripe does.
func (s *standIn) add(path, kind, id string, age int, fields object) object {
	o := object{"id": id, "object": kind, "created": daysAgo(age).Unix(), "livemode": true}
	maps.Copy(o, fields)
	s.lists[path] = append(s.lists[path], o)
	slices.SortStableFunc(s.lists[path], func(a, b object) int { return int(b["created"].(int64) - a["created"].(int64)) })
	return o
}

func (s *standIn) addEvent(id, kind string, age int, subject object) {
	s.add("events", "event", id, age, object{"type": kind, "data": object{"object": subject}, "request": object{"id": "req_" + id}})
}

func playStripe(s *standIn) {
	s.answer = answerAsStripe
	s.lists["account"] = []object{{"id": "acct_Acme"}}
	price := s.add("prices", "price", "price_new", 300, object{"active": true, "unit_amount": 4900, "currency": "eur", "product": "prod_1"})
	s.add("prices", "price", "price_old", 400, object{"active": false, "product": "prod_1"})
	s.add("products", "product", "prod_1", 400, nil)
	s.add("coupons", "coupon", "TEN OFF/1", 400, nil)
	s.add("promotion_codes", "promotion_code", "promo_1", 400, nil)
	for i, age := range []int{200, 100, 10} {
		n := fmt.Sprint(i + 1)
		owner := object{"customer": "cus_" + n}
		s.add("customers", "customer", "cus_"+n, age, object{"email": "c" + n + "@example.com", "unknown_to_the_sdk": 9007199254740993})
		s.add("charges", "charge", "ch_"+n, age, object{
			"customer": "cus_" + n, "amount": 4900, "amount_captured": 4900, "currency": "eur", "status": "succeeded", "paid": true, "captured": true,
		})
		s.add("customers/cus_"+n+"/payment_methods", "payment_method", "pm_"+n, age, owner)
		s.add("customers/cus_1/balance_transactions", "customer_balance_transaction", "cbtxn_"+n, age, object{"customer": "cus_1", "amount": -100})
		s.add("invoices/in_1/lines", "line_item", "il_"+n, age, object{"amount": 100})
		s.add("credit_notes/cn_1/lines", "credit_note_line_item", "cnli_"+n, age, nil)
		s.add("subscription_items", "subscription_item", "si_"+n, age, object{"subscription": "sub_1", "price": price})
		refund := s.add("refunds", "refund", "re_"+n, 25-10*i, object{"charge": "ch_" + n, "amount": 500, "currency": "eur", "status": "succeeded"})
		s.addEvent("evt_"+n, "refund.created", 25-10*i, refund)
	}
	first := func(path string) object { return object{"object": "list", "data": s.lists[path][:1], "has_more": true} }
	s.add("subscriptions", "subscription", "sub_1", 200, object{"customer": "cus_1", "status": "active", "items": first("subscription_items")})
	s.add("subscriptions", "subscription", "sub_2", 100, object{"customer": "cus_2", "status": "canceled"})
	s.add("invoices", "invoice", "in_1", 20, object{"customer": "cus_1", "lines": first("invoices/in_1/lines")})
	s.add("credit_notes", "credit_note", "cn_1", 19, object{"invoice": "in_1", "amount": 100, "lines": first("credit_notes/cn_1/lines")})
	s.add("invoiceitems", "invoiceitem", "ii_1", 20, nil)
	s.add("payment_intents", "payment_intent", "pi_1", 20, nil)
	s.add("disputes", "dispute", "dp_1", 1, object{"charge": "ch_2", "amount": 4400})
}

func answerAsStripe(s *standIn, r *http.Request) (int, any) {
	path, query := strings.TrimPrefix(r.URL.Path, "/v1/"), r.URL.Query()
	if key := r.Header.Get("Authorization"); !strings.HasSuffix(key, token) {
		return http.StatusUnauthorized, object{"error": object{"message": "Invalid API Key provided: " + key}}
	} else if path == "account" {
		return http.StatusOK, s.lists[path][0]
	}
	all := where(s.lists[path], func(o object) bool {
		created := o["created"].(int64)
		return created >= number(query.Get("created[gte]")) &&
			(path != "events" || created >= s.now.AddDate(0, 0, -30).Unix()) &&
			(path != "prices" || o["active"] == (query.Get("active") != "false")) &&
			(o["status"] != "canceled" || query.Get("status") == "all")
	})
	after := slices.IndexFunc(all, func(o object) bool { return o["id"] == query.Get("starting_after") })
	if query.Has("starting_after") && after < 0 {
		return http.StatusBadRequest, object{"error": object{"code": "resource_missing", "message": "No such object"}}
	}
	items, next := pageOf(all, fmt.Sprint(after+1))
	return http.StatusOK, object{"object": "list", "data": items, "has_more": next != ""}
}

func TestStripeIsPulledWhole(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	summary := s.pull(dir, time.Time{})
	equal(t, "summary", summary, Summary{Account: "stripe acct_Acme in live mode", Objects: map[string]int{
		"events": 3, "products": 1, "prices": 2, "coupons": 1, "promotion_codes": 1, "customers": 3, "customer_balance_transactions": 3,
		"payment_methods": 3, "subscriptions": 2, "invoices": 1, "invoiceitems": 1, "payment_intents": 1, "charges": 3, "refunds": 3,
		"credit_notes": 1, "disputes": 1,
	}})
	equal(t, "lines", stored(dir, "invoices", "lines.[data.#.id,has_more]"), `[["il_3","il_2","il_1"],false]`)
	equal(t, "a credit note's lines", stored(dir, "credit_notes", "lines.data.#"), "3")
	equal(t, "items", stored(dir, "subscriptions", "items.data.#"), " 3")
	mentions(t, stored(dir, "customers", "unknown_to_the_sdk"), "9007199254740993")
}

func TestSinceKeepsOldCustomersAndCanBeMovedBack(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.pull(dir, daysAgo(20))
	equal(t, "customers", stored(dir, "customers", "id"), "cus_1 cus_2 cus_3")
	equal(t, "events", stored(dir, "events", "id"), "evt_2 evt_3")
	s.pull(dir, time.Time{})
	equal(t, "charges, with the date left out", stored(dir, "charges", "id"), "ch_3")
	s.pull(dir, daysAgo(150))
	equal(t, "charges", stored(dir, "charges", "id"), "ch_2 ch_3")
	equal(t, "events", stored(dir, "events", "id"), "evt_1 evt_2 evt_3")
}

func TestALaterPullKeepsExpiredEventsAndWarnsOfAGap(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.pull(dir, time.Time{})
	s.with(func() {
		s.now = daysAgo(-29)
		s.addEvent("evt_4", "charge.succeeded", -1, s.add("charges", "charge", "ch_4", -1, nil))
		s.lists["customers"] = s.lists["customers"][:1]
		s.lists["customers"][0]["email"] = "new@example.com"
	})
	equal(t, "warnings", s.pull(dir, daysAgo(-28)).Warnings, nil)
	equal(t, "events, each once", stored(dir, "events", "id"), "evt_1 evt_2 evt_3 evt_4")
	equal(t, "charges, with no hole before the late date", stored(dir, "charges", "id"), "ch_1 ch_2 ch_3 ch_4")
	equal(t, "customers", stored(dir, "customers", "email"), "c1@example.com c2@example.com new@example.com")

	s.with(func() { s.now = daysAgo(-69) })
	for range 2 {
		warnings := s.pull(dir, time.Time{}).Warnings
		equal(t, "warnings", len(warnings), 1)
		mentions(t, warnings, "events", "2026-07-29", "2026-08-08")
	}
}

func TestAChangeDuringThePullHasItsEvent(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.intercept(func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/v1/disputes" {
			s.addEvent("evt_4", "charge.dispute.updated", 0, s.lists["disputes"][0])
		}
		return false
	})
	s.pull(dir, time.Time{})
	equal(t, "events", stored(dir, "events", "id"), "evt_1 evt_2 evt_3 evt_4")
}

const denial = `{"error": {"message": "The provided key 'rk_live_*****456789' does not have the required permissions for this endpoint ` +
	`on account 'acct_Acme'. Having the 'rak_some_read' permission would allow this request to continue."}}`

func TestAMissingPermissionIsAWarningUntilItIsGiven(t *testing.T) {
	for path, permission := range map[string]string{"credit_notes": "Credit notes", "payment_methods": "PaymentMethods", "events": "Events"} {
		s, dir := newStandIn(t, "stripe"), t.TempDir()
		s.intercept(refuse(path, http.StatusForbidden, denial))
		summary := s.pull(dir, time.Time{})
		equal(t, "warnings, and objects", []int{len(summary.Warnings), summary.Objects[path], summary.Objects["charges"]}, []int{1, 0, 3})
		mentions(t, summary.Warnings, permission, "rak_some_read", stripeVariable)

		s.intercept(nil)
		summary = s.pull(dir, time.Time{})
		equal(t, "warnings", summary.Warnings, nil)
		equal(t, path, summary.Objects[path], map[string]int{"credit_notes": 1, "payment_methods": 3, "events": 3}[path])
	}
}

func TestAKeyThatMayNotReadTheAccountStillNamesIt(t *testing.T) {
	s := newStandIn(t, "stripe")
	s.intercept(refuse("/v1/account", http.StatusForbidden, denial))
	equal(t, "account", s.pull(t.TempDir(), time.Time{}).Account, "stripe acct_Acme in live mode")

	s.intercept(refuse("/v1/", http.StatusForbidden, denial))
	_, err := s.try(t.Context(), t.TempDir(), time.Time{})
	mentions(t, err, stripeVariable, "restricted key")
}

func TestASecretKeyIsAWarning(t *testing.T) {
	s := newStandIn(t, "stripe")
	s.env[stripeVariable] = "sk_test_" + token
	mentions(t, s.pull(t.TempDir(), time.Time{}).Warnings, stripeVariable)
}

func TestAPullGoesOnWhenTheObjectOfItsCursorIsGone(t *testing.T) {
	s, dir := newStandIn(t, "stripe"), t.TempDir()
	s.intercept(refuse("starting_after=cus_2", http.StatusServiceUnavailable, ""))
	if _, err := s.try(t.Context(), dir, time.Time{}); !hasStatus(err, http.StatusServiceUnavailable) {
		t.Fatalf("got %v", err)
	}
	s.intercept(nil)
	s.with(func() { s.lists["customers"] = slices.Delete(s.lists["customers"], 1, 2) })
	s.pull(dir, time.Time{})
	equal(t, "customers", stored(dir, "customers", "id"), "cus_1 cus_2 cus_3")
}

// stripe-mock keeps no state, so it is sent the requests that the stand-in led to.
func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	needs.Time(t)
	mock := needs.StripeMock(t)
	s := newStandIn(t, "stripe")
	s.pull(t.TempDir(), daysAgo(500))
	const wrong = "/v1/charges?limmit=1"
	for _, path := range append(s.requests, wrong) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, mock+path, nil))
		request.Header.Set("Authorization", "Bearer sk_test_123")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if reply := must(io.ReadAll(response.Body)); (response.StatusCode == http.StatusOK) == (path == wrong) {
			t.Errorf("%s: %d %.300s", path, response.StatusCode, reply)
		}
		_ = response.Body.Close()
	}
	t.Logf("%d requests", len(s.requests))
}
