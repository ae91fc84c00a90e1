package stripe

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
)

// These keys are on the rows of stripe.history only.
const (
	keyOwn     = "_own"     // the row is Stripe's own, so its fields mean what Stripe means by them
	keyChanges = "_changes" // what its events tell
)

// A revision is what one event tells of its object.
type revision struct {
	event, name string
	at          time.Time
	automatic   bool
	// before has the old values of the fields that changed. It is nil if the event does not give them.
	before, after object
}

// changesOf gives a row's changes, oldest first and each once.
func changesOf(row object) []revision {
	var changes []revision
	for _, c := range objectsIn(row[keyChanges]) {
		at, _ := moment(c["at"])
		changes = append(changes, revision{c.text("event"), c.text("type"), at, c.flag("automatic"), c.child("before"), c.child("after")})
	}
	slices.SortFunc(changes, func(a, b revision) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.phase(), b.phase()), cmp.Compare(a.event, b.event))
	})
	changes = slices.CompactFunc(changes, func(a, b revision) bool { return a.event != "" && a.event == b.event })
	// Times are whole seconds, so within one the values tell the order.
	for i := 1; i < len(changes); i++ {
		for j := i; j > 0 && changes[j].at.Equal(changes[j-1].at) && changes[j-1].follows(changes[j]) && !changes[j].follows(changes[j-1]); j-- {
			changes[j], changes[j-1] = changes[j-1], changes[j]
		}
	}
	return changes
}

// phase is -1 for an object's creation, 1 for its deletion, and 0 for all between.
func (c revision) phase() int {
	switch {
	case strings.HasSuffix(c.name, ".created"):
		return -1
	case strings.HasSuffix(c.name, ".deleted"):
		return 1
	}
	return 0
}

// follows reports whether c began with what other left.
func (c revision) follows(other revision) bool {
	for field, value := range c.before {
		if !reflect.DeepEqual(value, other.after[field]) {
			return false
		}
	}
	return c.before != nil
}

// stateAt gives a row as its events show it at a moment. What they do not tell is left to its timestamps.
func stateAt(row object, at time.Time) object {
	changes := changesOf(row)
	past := len(changes)
	for past > 0 && changes[past-1].at.After(at) {
		past--
	}
	return stateAfter(row, changes, past, at)
}

// stateAfter gives a row after so many of its changes.
func stateAfter(row object, changes []revision, past int, at time.Time) object {
	state := row.without(keyChanges)
	for _, c := range slices.Backward(changes[past:]) {
		state = state.with(c.after).with(c.before)
	}
	exact := past < len(changes) && changes[past].before != nil
	if past > 0 && !exact && !stampedWithin(state, changes[past-1].at, at) {
		state = state.with(changes[past-1].after)
	}
	delete(state, "deleted")
	if kind(row.text("object")) == invoices || kind(row.text("object")) == subscriptions {
		state = withStamps(state, changes)
	}
	if past > 0 && changes[past-1].phase() > 0 && kind(row.text("object")) != subscriptions {
		state["deleted"] = true
	}
	return state.with(row.only("id", "created", keyCreated))
}

// stampedWithin reports whether an object's own timestamps show a change between two moments, of which no event told.
func stampedWithin(o object, after, until time.Time) bool {
	stamps := o.child("status_transitions").with(o.only("canceled_at", "ended_at", "voided_at", "current_period_start"))
	for field := range stamps {
		if happened(stamps, field, until) && !happened(stamps, field, after.Add(time.Minute)) {
			return true
		}
	}
	return false
}

// withStamps dates a voiding or an end by its event, where the object lacks the timestamp.
func withStamps(o object, changes []revision) object {
	for _, c := range changes {
		switch at, times := number(c.at.Unix()), o.child("status_transitions"); {
		case c.name == "invoice.voided" && o.text("status") == "void" && !times.has("voided_at"):
			o["status_transitions"] = map[string]any(times.with(object{"voided_at": at}))
		case c.name == "customer.subscription.deleted" && isCanceled(o):
			o = o.with(object{"ended_at": at, "canceled_at": at}).with(o.only("ended_at", "canceled_at"))
		}
	}
	return o
}
