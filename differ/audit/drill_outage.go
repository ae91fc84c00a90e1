package audit

var outage = drillRule{
	name:  "outage",
	fault: "The first 8 sends of the Stripe write take effect, but answer 503.",
	cure: "Take a 5xx to mean that the write may have happened. " +
		"Repeat it only under the same idempotency key, and look in Stripe before you do.",
	cases: payingCases,
	judge: noDuplicate,
}
