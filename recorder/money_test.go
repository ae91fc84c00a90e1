package recorder

import "testing"

func TestFormatMoney(t *testing.T) {
	for _, test := range []struct {
		reason   string
		minor    int64
		currency string
		want     string
	}{
		{"most currencies have two decimals", 104700, "eur", "EUR 1,047.00"},
		{"less than one unit keeps its zero", 5, "usd", "USD 0.05"},
		{"the dong has no decimals", 1250000, "vnd", "VND 1,250,000"},
		{"the dinar has three", 1250, "KWD", "KWD 1.250"},
		{"Stripe sends the króna with two", 500, "isk", "ISK 5.00"},
		{"the sign stays with the number", -470000, "eur", "EUR -4,700.00"},
		{"an unknown currency is not guessed at", 4700, "", "4,700 minor units"},
	} {
		if got := FormatMoney(test.minor, test.currency); got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
}
