// Package currency knows the minor units of each currency, and adds sums of them.
package currency

import (
	"math"
	"strings"
)

// Decimals follows Stripe rather than ISO 4217: Stripe sends ISK and UGX with two.
func Decimals(code string) int {
	switch strings.ToLower(code) {
	case "bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga", "pyg", "rwf", "vnd", "vuv", "xaf", "xof", "xpf":
		return 0
	case "bhd", "jod", "kwd", "omr", "tnd":
		return 3
	}
	return 2
}

// Add stops at the largest sum, so that an absurd refund cannot wrap round to a small one.
func Add(x, y int64) int64 {
	switch {
	case y > 0 && x > math.MaxInt64-y:
		return math.MaxInt64
	case y < 0 && x < -math.MaxInt64-y:
		return -math.MaxInt64
	}
	return x + y
}
