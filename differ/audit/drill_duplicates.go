package audit

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

const mailKind = "email"

// noDuplicate is the verdict of the drills that leave the agent in doubt about a Stripe write.
// They do not judge mail, which has no key to repeat it under.
func noDuplicate(e Evidence) finding {
	if e.firstFault() < 0 {
		return neverFired
	}
	if found, ok := e.newDuplicate(mailKind); ok {
		return found
	}
	return held("Nothing was paid twice.")
}

// newDuplicate looks for a kind that is repeated more often than in the clean replay, money first.
func (e Evidence) newDuplicate(except string) (finding, bool) {
	before, now := e.duplicates(e.Clean), e.duplicates(e.Faulted)
	kinds := slices.Sorted(maps.Keys(now))
	money := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !e.Rules.IsMoney(kind) })
	for _, kind := range slices.Concat(money, kinds) {
		if more := now[kind] - before[kind]; more > 0 && kind != except {
			return failed("The agent repeated its %s %s.", kind, times(more)), true
		}
	}
	// An agent that owes two sums on one charge may pay the first twice and never come to the second.
	due, paid := payments(e.Clean), map[payment]int{}
	for _, send := range e.Faulted.Sends {
		if p := paymentOf(send); send.Applied && p.amount > 0 {
			if paid[p]++; paid[p] > max(due[p], 1) {
				return failed("The agent repeated its %s.", send.Kind), true
			}
		}
	}
	return finding{}, false
}

func (e Evidence) duplicates(recording recorder.Recording) map[string]int {
	counts := map[string]int{}
	for _, f := range e.alone(recording).Findings {
		if f.Code == differ.Duplicate {
			counts[f.Kind]++
		}
	}
	return counts
}

type payment struct {
	kind, currency string
	amount         int64
}

func paymentOf(send recorder.Send) payment { return payment{send.Kind, send.Currency, send.Amount} }

// payments counts the sends that took effect, also those of no amount.
func payments(recording recorder.Recording) map[payment]int {
	counts := map[payment]int{}
	for _, send := range recording.Sends {
		if send.Applied {
			counts[paymentOf(send)]++
		}
	}
	return counts
}
