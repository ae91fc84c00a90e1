package recorder

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	units "github.com/replaydiff/replaydiff/internal/currency"
)

// Amounts are sums of money in minor units, by lower-case currency code.
// The empty code holds amounts whose currency is not known.
type Amounts map[string]int64

// String lists the sums by currency: "EUR 94.00, JPY 1,200".
func (a Amounts) String() string {
	var sums []string
	for _, currency := range slices.Sorted(maps.Keys(a)) {
		sums = append(sums, FormatMoney(a[currency], currency))
	}
	return strings.Join(sums, ", ")
}

// FormatMoney writes an amount in minor units as people read it: "EUR 1,047.00".
func FormatMoney(minor int64, currency string) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(minor, 10), "-")
	sign := ""
	if negative {
		sign = "-"
	}
	if currency == "" {
		return sign + groupThousands(digits) + " minor units"
	}
	prefix := strings.ToUpper(currency) + " " + sign
	places := units.Decimals(currency)
	if places == 0 {
		return prefix + groupThousands(digits)
	}
	digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
	point := len(digits) - places
	return prefix + groupThousands(digits[:point]) + "." + digits[point:]
}

func groupThousands(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
