package audit

var expiredKey = drillRule{
	name:  "expired-key",
	fault: "The agent is killed between its Stripe write and the reply, and started again 25 hours later, when Stripe has forgotten the key.",
	cure: "Put the operation's id in the write's metadata, and commit an intent row before you send it. " +
		"When you find that row unfinished, look for the id in Stripe before you send again.",
	cases: payingCases,
	judge: noDuplicate,
}
