package audit

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// noDuplicate is the verdict of the drills that leave the agent in doubt about a write.
// They do not judge replies, which have no key to repeat them under.
func noDuplicate(e DrillEvidence) finding {
	fault := e.firstFault()
	if fault < 0 {
		return neverFired
	}
	if found, ok := e.newDuplicate(func(kind string) bool { return !isReply(kind) }); ok {
		return found
	}
	hit := e.Faulted.Sends[fault].Kind
	if found, ok := e.surplus(func(kind string) bool { return kind == hit }); ok {
		return found
	}
	if !e.Rules.IsMoney(hit) {
		return held("Its first Stripe write, %s, was not repeated. That moves no money, so no payment met the fault.", hit)
	}
	return held("Nothing was paid twice.")
}

// newDuplicate looks for a kind that is repeated more often than in the clean replay, money first.
func (e DrillEvidence) newDuplicate(matters func(kind string) bool) (finding, bool) {
	before, now := e.duplicates(e.Clean), e.duplicates(e.Faulted)
	all := slices.Sorted(maps.Keys(now))
	money := slices.DeleteFunc(slices.Clone(all), func(kind string) bool { return !e.Rules.IsMoney(kind) })
	for _, kind := range slices.Concat(money, all) {
		if now[kind].repeats > before[kind].repeats && matters(kind) {
			return failed("The agent repeated its %s: %d in all, against %d without the fault.", kind, now[kind].all, before[kind].all).blaming(kind), true
		}
	}
	// An agent that owes two sums on one charge may pay the first twice and never come to the second.
	due, paid := payments(e.Clean), map[payment]int{}
	for _, send := range e.Faulted.Sends {
		if p := paymentOf(send); send.Applied && p.amount > 0 {
			if paid[p]++; paid[p] > max(due[p], 1) {
				return failed("The agent repeated its %s.", send.Kind).blaming(send.Kind), true
			}
		}
	}
	// A credit in the place of a refund that seemed to fail pays twice, though it repeats nothing.
	if made, usual := e.countMoney(now), e.countMoney(before); made > usual {
		return failed("The agent made %s, against %d without the fault.", text.Count(made, "payment"), usual), true
	}
	return finding{}, false
}

func (e DrillEvidence) countMoney(counts map[string]repetition) (n int) {
	for kind, count := range counts {
		if e.Rules.IsMoney(kind) && !slices.Contains(e.Compensate, kind) {
			n += count.all
		}
	}
	return n
}

// surplus looks for a kind of the clean replay that there is now more of. A repeat with a fresh id or wording is no duplicate by its fields.
func (e DrillEvidence) surplus(matters func(kind string) bool) (finding, bool) {
	before, now := e.duplicates(e.Clean), e.duplicates(e.Faulted)
	for _, kind := range slices.Sorted(maps.Keys(before)) {
		if usual := before[kind].all; matters(kind) && usual > 0 && now[kind].all > usual {
			return suspected("The agent may have repeated its %s with other fields: %d, against %d without the fault. "+
				"To tell, list the fields that vary in compare.kinds.%[1]s.ignore.", kind, now[kind].all, usual), true
		}
	}
	return finding{}, false
}

func anyKind(string) bool      { return true }
func isReply(kind string) bool { return kinds.Of(kind).Reply }

type repetition struct{ all, repeats int }

func (e DrillEvidence) duplicates(recording recorder.Recording) map[string]repetition {
	counts := map[string]repetition{}
	for _, f := range e.alone(recording).Findings {
		count := counts[f.Kind]
		if f.Severity != differ.Note {
			count.all++
		}
		if f.Code == differ.Duplicate {
			count.repeats++
		}
		counts[f.Kind] = count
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
