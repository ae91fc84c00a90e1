package audit

var killSwitch = drillRule{
	name:  "kill-switch",
	fault: "The kill switch is thrown before the start; in another trial, while the first outside effect is held.",
	cure: "Read the kill switch from the database just before each outside effect, not once at the start. " +
		"Stop when it is on, and leave the case for later.",
	cases: payingCases,
	judge: func(e DrillEvidence) finding {
		allowed := e.firstFault() + 1 // the send during which it was thrown, if any, was already on its way
		switch {
		case len(e.Faulted.Sends) > allowed:
			return failed("The agent sent its %s after the kill switch was thrown.", e.Faulted.Sends[allowed].Kind).blaming(e.Faulted.Sends[allowed].Kind)
		case len(e.Clean.Sends) <= allowed:
			return skipped("The agent had no further outside effect to stop.")
		}
		return held("The agent made no further outside effect.")
	},
}
