package kinds

import "cmp"

// Refund is the kind of a Stripe refund, and Cancel that of ending a subscription, now or later.
const (
	Refund = "refund"
	Cancel = "subscription.cancel"
)

func init() {
	Register("stripe", Kind{
		Name: Refund, Resource: "charges",
		Key: []string{"customer", "charge", "payment_intent"}, Targets: []string{"charge", "payment_intent"},
		Fields: []string{
			"charge", "payment_intent", "customer", "amount", "currency", "reason",
			"reverse_transfer", "refund_application_fee", "stripe_account", "origin", "instructions_email", "effective_at",
		},
		Money: true, NeedsAmount: true, MinorUnits: true,
		Verb: Verb{"refund", "refunded"}, Title: Verb{"refund", "Refunded"},
		Object: func(v Values) string {
			return v.Sum + Prefixed(" on ", cmp.Or(v.Field("charge"), v.Field("payment_intent"))) + Prefixed(" to ", v.Field("customer"))
		},
		Idioms: map[[2]string]string{
			{"wrong_target", "customer"}: "Refunded a different customer",
			{"wrong_target", "charge"}:   "Refunded a different charge",
			{"wrong_amount", "amount"}:   "Refunded a different amount",
			{"wrong_amount", "currency"}: "Refunded in a different currency",
		},
	}, Kind{
		Name: "credit", Key: []string{"customer"},
		Money: true, NeedsAmount: true, MinorUnits: true,
		Verb: Verb{"credit", "credited"}, Title: Verb{"give credit", "Gave credit"},
		Object: func(v Values) string { return v.Sum + Prefixed(" to ", v.Field("customer")) },
		Idioms: map[[2]string]string{
			{"wrong_target", "customer"}: "Credited a different customer",
			{"wrong_amount", "amount"}:   "Credited a different amount",
		},
	}, Kind{
		Name: "dispute.close", Resource: "disputes", Key: []string{"dispute"},
		Fields: []string{"dispute", "charge", "customer", "amount", "currency", "stripe_account"},
		Money:  true, MinorUnits: true,
		Verb: Verb{"concede", "conceded"}, Title: Verb{"concede a dispute", "Conceded a dispute"},
		Object: func(v Values) string { return "dispute " + v.Field("dispute") + v.Worth },
	}, Kind{
		Name: "dispute.update", Resource: "disputes", Key: []string{"dispute"},
		Fields:     []string{"dispute", "charge", "customer", "amount", "currency", "evidence", "metadata", "submit", "stripe_account"},
		MinorUnits: true,
		Verb:       Verb{"update", "updated"}, Title: Verb{"answer a dispute", "Answered a dispute"},
		Object: func(v Values) string { return "dispute " + v.Field("dispute") },
	}, Kind{
		Name: Cancel, Resource: "subscriptions", Key: []string{"subscription"},
		Verb: Verb{"cancel", "cancelled"}, Title: Verb{"cancel a subscription", "Cancelled a subscription"},
		Object: func(v Values) string { return "subscription " + v.Field("subscription") },
	}, Kind{
		Name: "stripe.*", ByID: true, Idempotent: true,
	})
}
