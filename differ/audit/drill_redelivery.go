package audit

import "github.com/replaydiff/replaydiff/differ"

var redelivery = drillRule{
	name:  "redelivery",
	fault: "The case arrives twice at once, and then once more.",
	cure: "Take a lock on the case before you read anything, so that one worker has it at a time. " +
		"Record each finished effect, mail too, and skip it when the case comes again.",
	judge: func(e Evidence) finding {
		if found, ok := e.newDuplicate(""); ok {
			return found
		}
		if e.alone(e.Faulted).AgentDid == differ.DidNothing {
			return skipped("The agent did nothing that it could have done twice.")
		}
		return held("Nothing was done twice.")
	},
}
