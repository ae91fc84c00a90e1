package stripe

import (
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// keyDoubt says why an object may not be as it was at the case's moment.
	keyDoubt = "_doubt"
	// keyUnsureUntil is on a charge whose refunds are known only as a total. From then on, the total is right.
	keyUnsureUntil = "_unsure_until"
)

// eventLife is how long Stripe keeps an event.
const eventLife = 30 * 24 * time.Hour

// eventsReach reports whether the history has the events that Stripe, at some moment, would have listed since another.
func (s *Store) eventsReach(since, at time.Time) bool {
	return !s.firstEvent.IsZero() && (!s.firstEvent.After(since) || !s.firstEvent.After(at.Add(-eventLife)))
}

// doubtOf says what the history cannot tell of a row at the case's moment.
func (v *view) doubtOf(k kind, row, state object) string {
	const pull = " Use replaydiff pull stripe."
	undated := !v.eventsReach(row)
	switch status := state.text("status"); {
	case k == charges && isLater(row, keyUnsureUntil, v.at):
		return "The history has only the total of this payment's refunds, which may have been several, at other times." + pull
	case k == customers && undated && row.number("balance") != 0 && len(v.storedWith(adjustments, "customer", row.id())) == 0:
		return "Nothing says since when this customer has a balance, so it is served as 0." + pull
	case k == subscriptions && undated && state.has("pause_collection"):
		return "No event says since when this subscription is paused."
	case k == subscriptions && undated && (isCanceled(state) || isEnding(state)) && !state.has("canceled_at"):
		return "Nothing says when this subscription was canceled." + pull
	case k == subscriptions && v.lacksDiscount(state):
		return "The history has only the id of this subscription's discount, so it is served without." + pull
	case k == invoices && undated && status == "void" && !state.child("status_transitions").has("voided_at"):
		return "Nothing says when this invoice was voided, so it is served as open." + pull
	case k == disputes && undated && status != "" && !strings.HasSuffix(status, "needs_response") && !happened(disputeTimes(row), "closed", v.at):
		return "No event says when this dispute was answered or closed."
	}
	return ""
}

func (v *view) lacksDiscount(o object) bool {
	named, _ := o["discounts"].([]any)
	return slices.ContainsFunc(named, func(id any) bool {
		row, err := v.store.get(v.ctx, discounts, whole(id).id(), always)
		v.fail(err)
		return row == nil
	})
}

func doubtsOn(o object) []recorder.Doubt {
	if !o.has(keyDoubt) {
		return nil
	}
	return []recorder.Doubt{{Table: "stripe." + o.text("object") + "s", Key: recorder.Fields{"id": o.id()}, Why: o.text(keyDoubt)}}
}
