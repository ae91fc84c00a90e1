package stripe

import (
	"errors"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestComplete(t *testing.T) {
	store := shop(t)
	const ann = `"customer": "cus_ann", "currency": "eur"`
	const dispute = `{"dispute": "dp_1", "charge": "ch_3", "customer": "cus_bo", "amount": 1200, "currency": "jpy"}`
	for _, c := range []struct {
		reason, kind string
		source       recorder.Source
		given, want  string
	}{
		{
			"an intent leads to its charge", "refund", recorder.Observed, `{"payment_intent": "pi_1", "amount": 5, "charge": null}`,
			`{"payment_intent": "pi_1", "amount": 5, "charge": "ch_1", ` + ann + `}`,
		},
		{
			"given values stay, and a person's amount is never guessed", "refund", recorder.Observed,
			`{"charge": "ch_2", "customer": "cus_bo"}`, `{"charge": "ch_2", "customer": "cus_bo", "currency": "eur"}`,
		},
		{"a declared refund takes what remains", "refund", recorder.Declared, `{"charge": "ch_2"}`, `{"charge": "ch_2", "amount": 8000, ` + ann + `}`},
		{"a credit is in the customer's currency", "credit", recorder.Observed, `{"customer": "cus_ann"}`, `{` + ann + `}`},
		{"a dispute by id", "dispute.close", recorder.Observed, `{"dispute": "dp_1"}`, dispute},
		{"a dispute by charge", "dispute.update", recorder.Observed, `{"charge": "ch_3"}`, dispute},
		{
			"a subscription has a customer", "subscription.cancel", recorder.Observed,
			`{"subscription": "sub_1"}`, `{"subscription": "sub_1", "customer": "cus_ann"}`,
		},
		{"other kinds pass through", "email", recorder.Observed, `{"charge": "ch_1"}`, `{"charge": "ch_1"}`},
	} {
		given := recorder.Action{Kind: c.kind, Source: c.source, Fields: fields(c.given)}
		equal(t, c.reason, must(store.Complete(t.Context(), day(10), given)).Fields, fields(c.want))
		equal(t, c.reason+": the original", given.Fields, fields(c.given))
	}
}

func TestCompleteUnknown(t *testing.T) {
	loaded, empty := shop(t), emptyStore(t)
	for kind, given := range map[string]string{
		"refund": `{"charge": "ch_4"}`, "dispute.close": `{"dispute": "dp_1"}`, "subscription.cancel": `{"subscription": "sub_9"}`,
	} {
		a := recorder.Action{Kind: kind, Fields: fields(given)}
		if _, err := loaded.Complete(t.Context(), day(7), a); !errors.Is(err, ErrUnknown) {
			t.Errorf("%s: got %v, want ErrUnknown", kind, err)
		}
		equal(t, kind+" with no history", must(empty.Complete(t.Context(), day(7), a)), a)
	}
}
