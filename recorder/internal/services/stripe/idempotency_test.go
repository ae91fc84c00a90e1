package stripe

import (
	"strings"
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestSameKeyReplays(t *testing.T) {
	tr := open(t, shop(t), day(10))
	params := &sdk.RefundParams{Charge: new("ch_1"), Params: sdk.Params{IdempotencyKey: new("op-1")}}
	first, again := must(tr.Refunds.New(params)), must(tr.Refunds.New(params))
	equal(t, "body", again.LastResponse.RawJSON, first.LastResponse.RawJSON)
	equal(t, "first header", first.LastResponse.Header.Get("Idempotent-Replayed"), "")
	equal(t, "second header", again.LastResponse.Header.Get("Idempotent-Replayed"), "true")
	tr.did("applied " + fullRefund)
	equal(t, "key", tr.recording().Actions[0].IdempotencyKey, "op-1")
	equal(t, "events", len(tr.recording().Events), 2)
}

func TestKeyUsedTwice(t *testing.T) {
	store := shop(t)
	for _, c := range []struct {
		reason, first, path, second, errorType string
		actions                                int
	}{
		{"other parameters", "charge=ch_1&amount=1", "refunds", "charge=ch_1&amount=2", "idempotency_error", 2},
		{"another endpoint", "charge=ch_1&amount=1", "charges/ch_1/refunds", "amount=1", "idempotency_error", 2},
		{"the order of parameters is no difference", "charge=ch_1&amount=1", "refunds", "amount=1&charge=ch_1", "", 1},
		{"a refusal is stored", "charge=ch_3", "refunds", "charge=ch_3", "invalid_request_error", 1},
		{"a failed validation is not", "charge=ch_1&amout=1", "refunds", "charge=ch_1&amount=1", "", 2},
	} {
		tr := open(t, store, day(10))
		tr.call("POST /v1/refunds", c.first, "Idempotency-Key", "k")
		_, body := tr.call("POST /v1/"+c.path, c.second, "Idempotency-Key", "k")
		equal(t, c.reason, body.child("error").text("type"), c.errorType)
		equal(t, c.reason+": actions", len(tr.recording().Actions), c.actions)
	}
	_, body := open(t, store, day(10)).call("POST /v1/refunds", "charge=ch_1", "Idempotency-Key", strings.Repeat("k", 256))
	equal(t, "a long key", body.child("error").text("type"), "idempotency_error")
}

func TestKeyInUse(t *testing.T) {
	tr := open(t, shop(t), day(10))
	running := &request{method: "POST", path: "/v1/refunds", params: object{"charge": "ch_1"}, idempotencyKey: "k"}
	tr.account.keys.once(running, func() reply {
		params := &sdk.RefundParams{Charge: new("ch_1"), Params: sdk.Params{IdempotencyKey: new("k")}}
		equal(t, "the second request", refusal(tr.Refunds.New(params)), "409 idempotency_key_in_use")
		return reply{}
	}, nil)
	tr.did()
	equal(t, "event", tr.recording().Events[0].Outcome, "409")
}
