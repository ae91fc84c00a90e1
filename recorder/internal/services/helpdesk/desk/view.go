package desk

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// A View is a ticket as it stood at some moment. It holds nothing from later, and must not be changed.
type View struct {
	ID, Requester    string
	Created, Updated time.Time
	Fields           Fields
	Events           []Event
	Fixed            map[string]any
	// withheld names the fields that have a value today, and of which the history does not say since when.
	withheld []string
}

// Messages lists the events that have one.
func (v View) Messages() []Event {
	return slices.DeleteFunc(slices.Clone(v.Events), func(e Event) bool { return e.Message == nil })
}

// upTo counts the events until a moment, which is included.
func (t *Ticket) upTo(at time.Time) int {
	n, _ := slices.BinarySearchFunc(t.Events, at.Add(time.Nanosecond), func(e Event, at time.Time) int { return e.At.Compare(at) })
	return n
}

// view gives the ticket at a moment, by which its first n events had happened.
func (t *Ticket) view(at time.Time, n int) View {
	v := View{ID: t.ID, Requester: t.Requester, Created: t.Created, Updated: t.Created, Fields: Fields{}, Events: t.Events[:n:n], Fixed: t.Fixed}
	if n > 0 {
		v.Updated = t.Events[n-1].At
	}
	if n == len(t.Events) && !t.Updated.Before(v.Updated) && !t.Updated.After(at) {
		maps.Copy(v.Fields, t.Fields)
		v.Updated = t.Updated
		return v
	}
	known := t.undone(n)
	for _, e := range v.Events {
		for _, c := range e.Changes {
			known[c.Field] = c.To
		}
	}
	fromStart := n > 0 && t.Events[0].Audited && len(t.Events[0].Changes) > 0
	for field, today := range t.Fields {
		if _, ok := known[field]; !ok && !fromStart && spell(today) != "" {
			v.withheld = append(v.withheld, field)
		}
		v.Fields[field] = nil
	}
	maps.Copy(v.Fields, known)
	for _, field := range []string{Subject, ExternalID} { // these come with the ticket, and are seldom edited
		if _, ok := known[field]; !ok {
			v.Fields[field] = t.Fields[field]
		}
	}
	if v.Fields[Status] == nil {
		v.Fields[Status] = t.likelyStatus(at, v.Events)
	}
	return v
}

// undone gives the values that follow from taking back all events but the first n. It leaves out those that do not.
func (t *Ticket) undone(n int) Fields {
	known, later := Fields{}, t.Events[n:]
	if len(later) > 0 && !later[len(later)-1].At.Before(t.Updated.Add(-time.Second)) {
		maps.Copy(known, t.Fields)
	}
	for _, e := range slices.Backward(later) {
		if !e.Audited { // it may have changed anything
			clear(known)
		}
		for _, c := range slices.Backward(e.Changes) {
			if known[c.Field] = c.From; c.Blind {
				delete(known, c.Field)
			}
		}
	}
	return known
}

func (t *Ticket) likelyStatus(at time.Time, events []Event) string {
	switch {
	case !t.Solved.IsZero() && !t.Solved.After(at) && !slices.ContainsFunc(events, func(e Event) bool {
		return e.isPublic(Customer) && !e.At.Before(t.Solved)
	}):
		return Solved
	case slices.ContainsFunc(events, func(e Event) bool { return e.By == Staff }):
		return Open
	}
	return New
}

// withheldCustom lists the custom fields that the view lacks. An agent may need those, as a form fills them in.
func (v View) withheldCustom() []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(v.withheld), func(f string) bool { return !strings.HasPrefix(f, Custom) })))
}
