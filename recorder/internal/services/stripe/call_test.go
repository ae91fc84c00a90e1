package stripe

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// proxied is a request as a proxy hands it over.
func proxied(line, body, key string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, "https://api.stripe.com"+path, strings.NewReader(body))
	r.SetBasicAuth(apiKey, "")
	r.Header.Set("Idempotency-Key", key)
	return r
}

func served(serve http.HandlerFunc, r *http.Request) (int, object) {
	w := httptest.NewRecorder()
	serve(w, r)
	return w.Code, object(fields(w.Body.String()))
}

func TestClassify(t *testing.T) {
	tr := open(t, shop(t), day(10))
	for _, c := range []struct {
		line, body string
		want       Call
	}{
		{"GET /v1/charges/ch_1", "", Call{}},
		{"POST /v1/refunds", "charge=ch_2", Call{Write: true, Kind: "refund", Amount: 8000, Currency: "eur"}},
		{"POST /v1/refunds", "charge=ch_1&amount=9999", Call{Write: true, Kind: "refund", Invalid: true, Amount: 9999, Currency: "eur"}},
		{"POST /v1/disputes/dp_1/close", "", Call{Write: true, Kind: "dispute.close", Amount: 1200, Currency: "jpy"}},
		{"POST /v1/disputes/dp_1", "submit=true", Call{Write: true, Kind: "dispute.update"}},
		{"POST /v1/customers/cus_ann", "balance=-300&name=A", Call{Write: true, Kind: "credit", Amount: 300, Currency: "eur"}},
		{"POST /v1/payouts", "amount=1", Call{Write: true, Invalid: true}},
	} {
		got := tr.account.Classify(proxied(c.line, c.body, ""))
		got.Digest = ""
		equal(t, c.line+" "+c.body, got, c.want)
	}
	tr.did()
	equal(t, "events", len(tr.recording().Events), 0)

	r := proxied("POST /v1/refunds", "charge=ch_1&amount=4700", "k")
	digest := tr.account.Classify(r).Digest
	served(tr.account.ServeHTTP, r)
	tr.did("applied " + fullRefund)
	equal(t, "the event's digest", tr.recording().Events[0].Detail["digest"], any(digest))
	again := tr.account.Classify(proxied("POST /v1/refunds", "amount=4700&charge=ch_1", "k"))
	equal(t, "a replay", again, Call{Write: true, Kind: "refund", IdempotencyKey: "k", Digest: digest, Replay: true})
	equal(t, "another amount", tr.account.Classify(proxied("POST /v1/refunds", "amount=1&charge=ch_1", "")).Digest == digest, false)
}

func TestWritesThatAreNotExecuted(t *testing.T) {
	tr := open(t, shop(t), day(10))
	refund := func() *http.Request { return proxied("POST /v1/refunds", "charge=ch_1", "k") }

	status, body := served(func(w http.ResponseWriter, _ *http.Request) { WriteError(w, 503, "down") }, refund())
	equal(t, "a fault", []any{status, body.child("error").text("type")}, []any{503, "api_error"})
	status, pretended := served(tr.account.Pretend, refund())
	equal(t, "a silent failure", []any{status, pretended.text("status")}, []any{200, "succeeded"})
	tr.did()
	status, body = served(func(w http.ResponseWriter, r *http.Request) { tr.account.Refuse(w, r, 429, "too many") }, refund())
	equal(t, "a ceiling", []any{status, body.child("error").text("code")}, []any{429, "rate_limit"})

	served(tr.account.ServeHTTP, refund())
	tr.did("refused "+fullRefund, "applied "+fullRefund)
	equal(t, "the pretended refund", refusal(tr.Refunds.Get(pretended.id(), nil)), "404 resource_missing id")
}

func TestForgottenKeyRunsAgain(t *testing.T) {
	tr := open(t, shop(t), day(10))
	for range 2 {
		tr.call("POST /v1/refunds", "charge=ch_1&amount=100", "Idempotency-Key", "k")
		tr.account.ForgetKeys()
	}
	equal(t, "refunded", must(tr.Charges.Get("ch_1", nil)).AmountRefunded, 200)
}
