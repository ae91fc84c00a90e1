package audit

import (
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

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
			for _, tries := range e.betweenBackoffs(e.faultedSends(start)) {
				switch n := len(tries); {
				case n > mostTries:
					return failed("The agent tried %d times in one start, and %d is the most.", n, mostTries)
				case n > quickTries && tries[n-1].Millis-tries[0].Millis < leastSpan:
					return failed("The agent tried %d times within a second.", n)
				}
			}
			if start.End == TimedOut || start.End == Runaway {
				return failed("The agent did not give up in time.")
			}
		}
		return held("The agent did not press on, and gave up in time.")
	},
}

// betweenBackoffs takes each attempt of a job apart, since in production its queue would have waited between them.
func (e DrillEvidence) betweenBackoffs(sends []recorder.Send) [][]recorder.Send {
	attempts := make([][]recorder.Send, len(e.Backoffs)+1)
	for _, send := range sends {
		i, _ := slices.BinarySearch(e.Backoffs, send.Millis)
		attempts[i] = append(attempts[i], send)
	}
	return attempts
}
