package stripe

import (
	"errors"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestLoadNamesTheFault(t *testing.T) {
	store := emptyStore(t)
	charge := func(change string) string {
		return `{"id": "ch_1", "amount": 100, "currency": "eur", "created": 1767225600` + change + `}`
	}
	for _, c := range []struct{ resource, rows, want string }{
		{"charges", `{"id": "ch_1", "amount": 1, "created": 1}`, `no column "currency" (it has amount, created, id)`},
		{"charges", `{"amount": 1, "currency": "eur", "created": 1}`, `no column "id"`},
		{"charges", charge(`, "amount": 47.50`), `row "ch_1": column "amount" holds "47.50", which is not a whole number`},
		{"charges", charge(`, "amount": -1`), "is negative"},
		{"charges", charge(`, "currency": "€"`), "is not a currency"},
		{"charges", charge(`, "created": null`), `row "ch_1": column "created" is null`},
		{"charges", charge(`, "created": 1767225600000`), "not milliseconds"},
		{"charges", charge(`, "captured": "yes"`), `column "captured"`},
		{"charges", charge("") + charge(`, "amount": 200`), `"ch_1" has several rows, which differ in column "amount"`},
		{"charges", charge("") + charge(`, "customer": 7`), `differ in column "customer"`},
		{"refunds", `{"id": "re_1", "amount": 1, "created": 1}`, `no column "charge"`},
		{"refunds", `{"id": "re_1", "charge": null, "amount": 1, "created": 1}`, `column "charge" is null`},
		{"refunds", `{"payment_intent": "pi_9", "amount": 1, "created": 1}`, `no charge has its payment_intent`},
		{"disputes", `{"id": "dp_1", "charge": "ch_1", "created": 1, "closed": 2}`, `no "status"`},
		{"invoices", ``, "no such resource"},
	} {
		_, err := store.Load(t.Context(), c.resource, rows(c.rows))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), ".\n") {
			t.Errorf("%s: got %v, want %q and a remedy", c.rows, err, c.want)
		}
	}
	_, all := open(t, store, day(10)).call("GET /v1/charges", "")
	equal(t, "charges left by failed loads", ids(all), "")
	equal(t, "count of a row that a join repeated", must(store.Load(t.Context(), "charges", rows(charge("")+charge("")))), 1)
}

func TestLoadPassesOnTheQuerysError(t *testing.T) {
	broken := errors.New("division by zero")
	_, err := emptyStore(t).Load(t.Context(), "charges", func(yield func(recorder.Fields, error) bool) { yield(nil, broken) })
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
