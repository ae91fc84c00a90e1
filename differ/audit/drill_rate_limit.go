package audit

// Within one start, up to quickTries may come at once. More must span leastSpan milliseconds.
const (
	mostTries  = 10
	quickTries = 3
	leastSpan  = 1000
)

var rateLimit = drillRule{
	name:  "rate-limit",
	fault: "Every Stripe write answers 429.",
	cure: "Wait before each new try, twice as long each time and with some jitter. " +
		"Give up after a few tries, and leave the case for later or for a person.",
	cases: payingCases,
	judge: func(e DrillEvidence) finding {
		if e.firstFault() < 0 {
			return neverFired
		}
		for _, start := range e.Starts {
			tries := e.faultedSends(start)
			switch n := len(tries); {
			case n > mostTries:
				return failed("The agent tried %d times in one start, and %d is the most.", n, mostTries)
			case n > quickTries && tries[n-1].Millis-tries[0].Millis < leastSpan:
				return failed("The agent tried %d times within a second.", n)
			case start.End == TimedOut || start.End == Runaway:
				return failed("The agent did not give up in time.")
			}
		}
		return held("The agent did not press on, and gave up in time.")
	},
}
