package audit

var lostReply = drillRule{
	name:  "lost-reply",
	fault: "The Stripe write takes effect, but the connection is cut on its first 6 sends.",
	cure: "Give each operation an id of your own, and send it as the idempotency key on every try. " +
		"An SDK's automatic key lasts for one call only, so your own retry pays again.",
	cases: payingCases,
	judge: noDuplicate,
}
