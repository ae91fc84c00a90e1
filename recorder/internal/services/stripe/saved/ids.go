package saved

import "strings"

var typesByPrefix = map[string]string{
	"ch": "charge", "py": "charge", "re": "refund", "pyr": "refund", "dp": "dispute", "du": "dispute", "cus": "customer",
	"sub": "subscription", "in": "invoice", "cn": "credit_note", "cbtxn": "customer_balance_transaction", "pi": "payment_intent",
	"pm": "payment_method", "price": "price", "prod": "product", "promo": "promotion_code", "di": "discount", "evt": "event",
	"txn": "balance_transaction", "ii": "invoiceitem",
}

// TypeOf says what an id stands for, or nothing if its prefix does not tell.
func TypeOf(id string) string {
	prefix, rest, found := strings.Cut(id, "_")
	if !found || strings.HasPrefix(rest, "sched_") {
		return ""
	}
	return typesByPrefix[prefix]
}

func prefixOf(name string) string {
	for prefix, known := range typesByPrefix {
		if known == name {
			return prefix
		}
	}
	return ""
}
