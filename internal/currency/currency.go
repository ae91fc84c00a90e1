// Package currency knows the minor units of each currency.
package currency

import "strings"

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
