package audit

var crashResume = drillRule{
	name:  "crash-resume",
	fault: "The agent is killed after its Stripe write took effect and before the reply, and is then started again.",
	cure: "Derive the idempotency key from the case and the action, so that a new process arrives at the same one. " +
		"A checkpoint does not help, as the step that was under way runs again.",
	cases: payingCases,
	judge: noDuplicate,
}
