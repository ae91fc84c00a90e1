package differ

import (
	"math"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/claims"
	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/recorder"
)

// A deed is the money side of an act that a claim may mean.
type deed struct {
	minor    int64
	currency string
	// unknown means that any amount may be right. Rows and tools do not say in which unit they count.
	unknown bool
}

func deedsOf(acts []*act) (deeds []deed) {
	for _, a := range acts {
		minor, whole := value.Integer(a.state["amount"])
		d := deed{minor: max(minor, -minor), currency: strings.ToLower(a.currency()), unknown: !whole || !a.kind.builtIn.MinorUnits && !a.kind.money}
		deeds = append(deeds, d)
		if !a.kind.builtIn.MinorUnits && !d.unknown && d.minor < math.MaxInt32 {
			deeds = append(deeds, deed{minor: d.minor * 100, currency: d.currency})
		}
	}
	return deeds
}

// maxTerms is how many amounts are tried in every combination.
const maxTerms = 10

// accountsFor reports whether a claimed amount is that of some of the deeds together.
// It may also be a part of that, or come before a fee, if the reply gives the other amounts too.
func accountsFor(deeds []deed, claimed claims.Amount, stated []claims.Amount) bool {
	var paid, others []int64
	for _, d := range deeds {
		if d.unknown {
			return true
		}
		currency := d.currency
		if currency == "" {
			currency = claimed.Currencies[0]
		}
		if slices.Contains(claimed.Currencies, currency) && d.minor < math.MaxInt64/1000/maxTerms {
			paid = append(paid, d.minor*thousandthsPerUnit(currency))
		}
	}
	skipped := false
	for _, amount := range stated {
		if amount.Thousandths == claimed.Thousandths && !skipped {
			skipped = true
		} else {
			others = append(others, amount.Thousandths)
		}
	}
	totals := map[int64]bool{}
	for _, total := range slices.Concat(paid, sums(paid)) {
		totals[total] = true
	}
	return totals[claimed.Thousandths] ||
		slices.ContainsFunc(sums(others), func(rest int64) bool { return totals[claimed.Thousandths+rest] }) ||
		slices.ContainsFunc(others, func(fee int64) bool { return totals[claimed.Thousandths-fee] && !totals[fee] })
}

// sums returns the sum of every choice of one or more of the first terms.
func sums(terms []int64) (all []int64) {
	for _, term := range terms[:min(len(terms), maxTerms)] {
		for _, sum := range slices.Clone(all) {
			all = append(all, sum+term)
		}
		all = append(all, term)
	}
	return all
}

// thousandthsPerUnit is what a currency's minor unit is worth.
func thousandthsPerUnit(currency string) int64 {
	_, decimals, _ := strings.Cut(recorder.FormatMoney(1, currency), ".")
	return int64(math.Pow10(3 - len(decimals)))
}
