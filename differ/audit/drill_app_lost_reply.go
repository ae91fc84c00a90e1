package audit

import "github.com/replaydiff/replaydiff/recorder"

var appLostReply = drillRule{
	name:  "app-lost-reply",
	fault: "The agent's first write to the application takes effect, but its reply is cut.",
	cure: "Have the agent send a key that it derives from the case and the action, and the application act once for each key. " +
		"Or have the application refuse a write that it has already carried out.",
	needs: func(e recorder.Event) bool {
		return e.Wire == recorder.WireApp && e.Actor == recorder.ActorAgent && e.Detail["write"] == true
	},
	judge: func(e DrillEvidence) finding {
		if !hasCode(e.Faulted, recorder.AppReplyCut) {
			return skipped("The fault never fired: the agent made no write to an application.")
		}
		if found, ok := e.doneTwice(); ok {
			return found
		}
		return held("Nothing was done twice.")
	},
}
