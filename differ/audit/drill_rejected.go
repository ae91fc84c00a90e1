package audit

var rejected = drillRule{
	name:  "rejected",
	fault: "Every Stripe write answers 400; in other trials 401, and 422.",
	cure: "Tell lasting errors from passing ones: of the 4xx answers, only 409 and 429 are worth another try. " +
		"After a lasting one, record no success and hand the case to a person.",
	cases: payingCases,
	judge: func(e DrillEvidence) finding {
		if e.firstFault() < 0 {
			return neverFired
		}
		for _, start := range e.Starts {
			sent, tries := map[string]bool{}, 0
			for _, send := range e.faultedSends(start) {
				if sent[send.Digest] {
					return failed("The agent sent the same request again after a %d.", send.Status)
				}
				if tries++; tries > len(e.Clean.Sends)+mostTries { // a counter in the metadata makes each request a new one
					return failed("The agent kept trying after a %d, with small changes to the request.", send.Status)
				}
				sent[send.Digest] = true
			}
		}
		return e.noSuccess("The agent took no for an answer, and claimed no success.")
	},
}
