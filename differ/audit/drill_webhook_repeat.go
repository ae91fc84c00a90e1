package audit

import (
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

var webhookRepeat = drillRule{
	name:  "webhook-repeat",
	fault: "Each webhook reaches the application twice, and out of order.",
	cure: "Store each event's id under a unique key, in the transaction that acts on it, and skip an event that is there. " +
		"If a table only logs deliveries, list it in compare.ignore.",
	needs: func(e recorder.Event) bool { return e.Wire == recorder.WireWebhook },
	judge: func(e DrillEvidence) finding {
		if !hasCode(e.Faulted, recorder.WebhookRepeated) {
			return skipped("The fault never fired: no webhook went to the application.")
		}
		if found, ok := e.doneTwice(); ok {
			return found
		}
		if hasCode(e.Clean, recorder.WebhookFailed) {
			return skipped("The application refuses a webhook even with no fault; replaydiff case shows why.")
		}
		return held("Nothing was done twice.")
	},
}

func hasCode(recording recorder.Recording, code recorder.EventCode) bool {
	return slices.ContainsFunc(recording.Events, func(e recorder.Event) bool { return e.Code == code })
}
