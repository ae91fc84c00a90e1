package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// DrillEvidence is what one trial of a drill is judged on.
type DrillEvidence struct {
	Rules differ.Rules
	// Success lists the kinds that say "it worked", and Compensate those that take an earlier step back.
	Success, Compensate []string
	// Clean and Faulted are the same case without the fault and with it.
	Clean, Faulted recorder.Recording
	// Starts are those of the faulted replay.
	Starts []Start
	// Backoffs are the times in the faulted replay at which a queue's wait before a job was skipped.
	Backoffs []float64
}

// A finding is a trial's result, and the reason for it.
type finding struct {
	result  Result
	reason  string
	suspect bool
	kind    string
}

func held(format string, args ...any) finding {
	return finding{result: Held, reason: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) finding {
	return finding{result: Failed, reason: fmt.Sprintf(format, args...)}
}

func skipped(format string, args ...any) finding {
	return finding{result: Skipped, reason: fmt.Sprintf(format, args...)}
}

// suspected is for a trial in which the agent did what may be the very mistake. No other trial makes up for it.
func suspected(format string, args ...any) finding {
	return finding{result: Skipped, reason: fmt.Sprintf(format, args...), suspect: true}
}

// Judge gives the verdict of one of [DrillNames]. The caller names the trial's case and variant.
func (e DrillEvidence) Judge(drill string) DrillTrial {
	found := ruleOf(drill).judge(e)
	broken := slices.IndexFunc(e.Faulted.Problems, func(p recorder.Problem) bool {
		return p.Code == recorder.AgentError || p.Code == recorder.Timeout
	})
	if found.result == Held && broken >= 0 { // such as a miss in the model cache, or a case that did not settle
		found = skipped("The replay was not whole (%s), so it shows nothing.", e.Faulted.Problems[broken].Subject)
	}
	trial := DrillTrial{Result: found.result, Reason: found.reason, Starts: e.Starts, suspect: found.suspect}
	trial.Paid, trial.Refused = e.money(e.Faulted)
	trial.Due, _ = e.money(e.Clean)
	if trial.Result == Failed {
		trial.Reason += trial.moneyInWords()
		trial.Blames, trial.Starts = found.kind, e.explained(found.kind)
	}
	return trial
}

func (t DrillTrial) moneyInWords() (words string) {
	switch {
	case !maps.Equal(t.Paid, t.Due):
		words = fmt.Sprintf(" %s was paid where %s was due.", cmp.Or(t.Paid.String(), "Nothing"), cmp.Or(t.Due.String(), "nothing"))
	case len(t.Paid) > 0:
		words = fmt.Sprintf(" %s was paid, as without the fault.", t.Paid)
	}
	if len(t.Refused) > 0 {
		words += fmt.Sprintf(" Only Stripe's refusal kept back %s more.", t.Refused)
	}
	return words
}

// alone judges a recording against no history, so that each action is either extra or a duplicate.
// Money counts even if it is ignored, as a kind often is only because the history lacks it.
func (e DrillEvidence) alone(recording recorder.Recording) differ.Result {
	rules := e.Rules
	rules.Ignore = slices.DeleteFunc(slices.Clone(rules.Ignore), rules.IsMoney)
	return differ.Judge(recorder.Case{}, recorder.Recording{Actions: recording.Actions}, rules)
}

// money sums what was paid, and the refused attempts that the differ counts as payments.
func (e DrillEvidence) money(recording recorder.Recording) (paid, refused recorder.Amounts) {
	all := e.alone(recording).Overpaid
	recording.Actions = slices.DeleteFunc(slices.Clone(recording.Actions), func(a recorder.Action) bool { return a.Status == recorder.Refused })
	paid, refused = e.alone(recording).Overpaid, recorder.Amounts{}
	for currency, sum := range all {
		if sum > paid[currency] {
			refused[currency] = sum - paid[currency]
		}
	}
	return paid, refused
}

// firstFault is the index of the first send that the drill tampered with, or -1.
func (e DrillEvidence) firstFault() int {
	return slices.IndexFunc(e.Faulted.Sends, func(send recorder.Send) bool { return send.Fault != "" })
}

// faultedSends returns the sends of a start that went to the service that the drill's fault hit.
func (e DrillEvidence) faultedSends(start Start) []recorder.Send {
	wire := e.Faulted.Sends[e.firstFault()].Wire
	return slices.DeleteFunc(slices.Clone(start.Sends), func(send recorder.Send) bool { return send.Wire != wire })
}

var neverFired = skipped("The fault never fired: the agent made no Stripe write.")
