package stripe

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestStripeHasTheLastWord(t *testing.T) {
	store, standIn := shop(t), emptyStore(t).StandIn(realKey)

	tr, status, answer := refundThrough(t, store, standIn, func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, 400, "Charge "+r.FormValue("charge")+" is too old for "+realKey)
	})
	equal(t, "a refusal", []any{status, valueAt(answer, "error.message")}, []any{400, "Charge ch_1 is too old for [stripe.key]"})
	tr.did("refused " + fullRefund)

	tr, _, answer = refundThrough(t, store, standIn, func(w http.ResponseWriter, r *http.Request) {
		_, refund := served(standIn.ServeHTTP, r)
		reply{result: refund.with(object{
			"status":      "pending",
			"next_action": object{"of": refund["charge"], "expires_at": time.Now().Add(48 * time.Hour).Unix()},
		})}.write(w)
	})
	equal(t, "its status", answer.text("status"), "pending")
	equal(t, "an id of Stripe's", valueAt(answer, "next_action.of"), "ch_1")
	equal(t, "a date of Stripe's", (answer.child("next_action").number("expires_at")-day(12).Unix())/600, 0)
	equal(t, "later", must(tr.Refunds.Get(answer.id(), nil)).Status, sdk.RefundStatusSucceeded)
}

func TestUpstreamThatAcceptsTooMuchIsAFault(t *testing.T) {
	tr, _, _ := refundThrough(t, shop(t), emptyStore(t).StandIn(realKey), func(w http.ResponseWriter, _ *http.Request) {
		reply{result: object{"id": "re_same", "object": "refund"}}.write(w)
	})
	status, _ := tr.call("POST /v1/refunds", "charge=ch_1")
	if _, err := tr.account.journal.Recording(); status != 500 || err == nil || !strings.Contains(err.Error(), "already been refunded") {
		t.Errorf("got %d and %v, want 500 and a fault", status, err)
	}
}

// A wiretap notes what reaches the stand-in.
type wiretap struct {
	next http.Handler
	mu   sync.Mutex
	sent []string
}

func (w *wiretap) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	body := must(io.ReadAll(r.Body))
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.mu.Lock()
	w.sent = append(w.sent, strings.Join([]string{r.Method, r.URL.String(), string(body), r.Header.Get("Idempotency-Key")}, " "))
	w.mu.Unlock()
	w.next.ServeHTTP(response, r)
}

func (w *wiretap) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	sent := strings.Join(w.sent, "\n")
	w.sent = nil
	return sent
}

func TestWhatReachesStripe(t *testing.T) {
	store, wire := contractShop(t), &wiretap{next: emptyStore(t).StandIn(realKey)}
	store.Use(unhurried(t, wire))
	playContract(t, store)
	sent := wire.take()
	for _, private := range []string{"ch_1&", "ch_2&", "/ch_3/", "cus_ann", "dp_1/", "Ann", "signed", "op-1", "pm_1Production", "fraudulent"} {
		equal(t, "sent "+private, strings.Contains(sent, private), false)
	}

	tr := open(t, store, day(10))
	refund := func() *http.Request { return proxied("POST /v1/refunds", "charge=ch_1&amount=100", "k") }
	tr.account.Classify(refund())
	tr.account.Pretend(httptest.NewRecorder(), refund())
	tr.account.Refuse(httptest.NewRecorder(), refund(), 400, "Too much.")
	tr.call("GET /v1/charges/ch_1", "")
	tr.call("POST /v1/refunds", "charge=ch_unknown")
	equal(t, "sent for what is not executed", wire.take(), "")

	for range 2 {
		served(tr.account.ServeHTTP, refund())
		served(tr.account.ServeHTTP, refund())
		tr.account.ForgetKeys()
	}
	equal(t, "refunds under a key that was forgotten once", strings.Count(wire.take(), "POST /v1/refunds"), 2)
	equal(t, "as Stripe counts them", must(tr.Charges.Get("ch_1", nil)).AmountRefunded, 200)
}

func TestDatesGoOutOnTodaysClock(t *testing.T) {
	v := &view{now: day(10), started: day(30)}
	r := &request{route: &route{pattern: "POST /v1/payment_intents"}, params: object{
		"amount": number(500), "mandate_data": map[string]any{"accepted_at": number(day(9).Unix())},
	}}
	_, params, err := newTwins(nil).outward(v, r)
	equal(t, "form", must(encode(params).Encode(), err), "amount=500&mandate_data[accepted_at]="+number(day(29).Unix()).String())
}
