package claims

import (
	"slices"
	"strings"
	"testing"
)

var spellings = map[string]int64{
	"$49": 49_000, "49 USD": 49_000, "US$49.5": 49_500, "$1,234.56 USD": 1234_560, "1.234,56 €": 1234_560, "1 234,56 €": 1234_560,
	"EUR 47.00": 47_000, "€ 18,-": 18_000, "49 € 50": 49_500, "CHF 1'250.00": 1250_000, "¥1,200": 1200_000, "KWD 1.250": 1_250,
	"1.200.000 ₫": 1_200_000_000, "250.000đ": 250_000_000, "1,2 triệu đồng": 1_200_000_000, "250 nghìn": 250_000_000,
	// These are no amounts.
	"49": 0, "5 days": 0, "3.5.2025 €": 0, "$4X.XX": 0, "ch_49 usd": 0, "$99999999999999999999": 0,
}

func TestAmountsInEachSpelling(t *testing.T) {
	for written, want := range spellings {
		var got int64
		_, amounts := markAmounts("It is " + written + " now.")
		if len(amounts) > 0 {
			got = amounts[0].Thousandths
		}
		if got != want || len(amounts) > 1 {
			t.Errorf("%s: got %+v, want %d thousandths", written, amounts, want)
		}
	}
}

func TestASignStandsForEachOfItsCurrencies(t *testing.T) {
	if _, amounts := markAmounts("$5 or $5 MXN"); !slices.Contains(amounts[0].Currencies, "cad") || len(amounts[1].Currencies) != 1 {
		t.Errorf("got %+v", amounts)
	}
}

func FuzzAmounts(f *testing.F) {
	for written := range spellings {
		f.Add("We have refunded " + written + ", and credited (" + written + ").")
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, s := range sentences(ownWords(body)) {
			if marks := strings.Count(s.words, amountMark); marks != len(s.amounts) {
				t.Errorf("%q has %d marks for %d amounts", s.words, marks, len(s.amounts))
			}
		}
		for _, amount := range Read(body, further).Amounts {
			if amount.Thousandths < 0 || len(amount.Currencies) == 0 {
				t.Errorf("got %+v", amount)
			}
		}
	})
}
