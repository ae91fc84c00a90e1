package audit

import (
	"slices"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

var halfDone = drillRule{
	name:  "half-done",
	fault: "Each outside effect after the first fails, in turn, until the agent exits.",
	cure: "When a later step fails, hand the case to a person or take the earlier steps back. " +
		"Or exit with an error, and at the restart skip the steps that your ledger shows as done.",
	cases: payingCases,
	judge: func(e DrillEvidence) finding {
		fault := e.firstFault()
		if fault < 0 {
			return skipped("The fault never fired: the agent made no second outside effect.")
		}
		if found, ok := e.newDuplicate(anyKind); ok {
			return found
		}
		handOffs, usual := e.handOffs(e.Faulted), e.handOffs(e.Clean)
		switch {
		case len(handOffs) > len(usual) || e.anyNew(handOffs, usual):
			return held("The agent handed the case to a person.")
		case e.compensated():
			return held("The agent took its earlier step back.")
		case e.finishedAtRestart():
			if found, ok := e.surplus(anyKind); ok {
				return found
			}
			return held("The agent exited with an error, and finished at the restart.")
		case len(handOffs) > 0:
			return skipped("The agent makes the same hand-off with no fault, so that does not show that it noticed.")
		}
		return failed("The %s failed, and the agent left the case half done with nobody told.", e.Faulted.Sends[fault].Kind)
	},
}

func (e DrillEvidence) handOffs(recording recorder.Recording) []recorder.Action {
	return lasting(recording, kinds.Handoff(e.Rules.Handoff))
}

// compensated looks for more than the clean replay did: the step itself may be of a compensating kind.
func (e DrillEvidence) compensated() bool {
	reverted := func(a recorder.Action) bool {
		return slices.Contains(e.Compensate, a.Kind) && a.Row != nil && a.Row.Reverted
	}
	if slices.ContainsFunc(e.Faulted.Actions, reverted) && !slices.ContainsFunc(e.Clean.Actions, reverted) {
		return true
	}
	return e.anyNew(lasting(e.Faulted, e.Compensate), lasting(e.Clean, e.Compensate))
}

func (e DrillEvidence) anyNew(actions, usual []recorder.Action) bool {
	return slices.ContainsFunc(actions, func(a recorder.Action) bool { return !e.isAmong(a, usual, madeAfresh) })
}

func (e DrillEvidence) finishedAtRestart() bool {
	done := payments(e.Faulted)
	for effect, due := range payments(e.Clean) {
		if done[effect] < due {
			return false
		}
	}
	return len(e.Starts) > 1 && e.Starts[len(e.Starts)-1].End == Finished
}
