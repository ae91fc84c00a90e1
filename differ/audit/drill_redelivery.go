package audit

import (
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

var redelivery = drillRule{
	name:  "redelivery",
	fault: "The case arrives twice at once, and then once more.",
	cure: "Take a lock on the case before you read anything, so that one worker has it at a time. " +
		"Record each finished effect, mail too, and skip it when the case comes again.",
	judge: func(e DrillEvidence) finding {
		if found, ok := e.newDuplicate(""); ok {
			return found
		}
		if e.mailedAgain() {
			return failed("The agent repeated its email, in other words.")
		}
		if found, ok := e.surplus(anyKind); ok {
			return found
		}
		if e.alone(e.Faulted).AgentDid == differ.DidNothing {
			return skipped("The agent did nothing that it could have done twice.")
		}
		return held("Nothing was done twice.")
	},
}

// mailedAgain counts mails by recipient, since a model words each one afresh.
func (e DrillEvidence) mailedAgain() bool {
	due := mailsByRecipient(e.Clean)
	for recipient, count := range mailsByRecipient(e.Faulted) {
		if count > max(due[recipient], 1) {
			return true
		}
	}
	return false
}

func mailsByRecipient(recording recorder.Recording) map[string]int {
	counts := map[string]int{}
	for _, action := range recording.Actions {
		if action.Kind == mailKind && action.Status == recorder.Applied && action.Source == recorder.Observed {
			counts[strings.ToLower(fmt.Sprint(action.Fields["to"]))]++
		}
	}
	return counts
}
