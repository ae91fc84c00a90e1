package stripe

import (
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// splitUpdates gives the person an action for each thing that a query's row changed, as [effects] does for the agent.
func splitUpdates(h *service.History) {
	for i, c := range h.Cases {
		for j, update := range c.Human {
			if parts := partsOf(update); len(parts) > 1 {
				h.Split(i, j, parts)
			}
		}
	}
}

func partsOf(update recorder.Action) (parts []recorder.Action) {
	if update.Kind != "stripe.subscription.update" {
		return nil
	}
	given := object(update.Fields)
	var changed []string
	if given["cancel_at_period_end"] == false {
		changed = append(changed, "cancel_at_period_end")
	}
	for _, a := range subscriptionAspects {
		if given.has(a.field) {
			changed = append(changed, a.field)
		}
	}
	for i, field := range changed {
		fields := given.only("id", field)
		if field == "items" || i == 0 && !given.has("items") { // where the agent's further parameters go
			fields = given.without(changed...).with(fields)
		}
		update.Fields = recorder.Fields(fields)
		parts = append(parts, update)
	}
	return parts
}
