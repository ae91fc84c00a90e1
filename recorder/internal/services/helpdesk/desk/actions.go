package desk

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// cleared stands for a value that was taken away. In an action, null would mean "not recorded".
const cleared = "(none)"

// Work is what a person did in a turn.
type Work struct {
	Actions []recorder.Action
	// UnsureHandoff says that the history does not say whether the ticket was handed off in this turn.
	UnsureHandoff bool
	// audited says that all changes to fields are known. Otherwise only the status can be, if knowsStatus.
	audited, knowsStatus bool
	replies, notes       int
}

// Work reads what the person did, up to the end of the case's window.
func (h *History) Work(t Turn, end time.Time, handoff Handoff) Work {
	events, ticket := t.work(end), t.Ticket
	w := Work{audited: !slices.ContainsFunc(events, func(e Event) bool { return !e.Audited })}
	var replies []string
	for _, e := range events {
		switch {
		case e.Message == nil:
		case e.Message.Public:
			replies = append(replies, ownWords(e.Message.Body, cmp.Or(h.Users[e.Author], new(User)).Signature))
		default:
			w.Actions, w.notes = append(w.Actions, said(ticket.ID, *e.Message)), w.notes+1
		}
	}
	if w.replies = len(replies); w.replies > 0 {
		w.Actions = append(w.Actions, said(ticket.ID, Message{Body: strings.Join(replies, "\n\n"), Public: true}))
	}
	if !w.audited {
		retagged := len(handoff.Tags) > 0 && slices.ContainsFunc(events, Event.hidesTags)
		events = w.infer(t, end, handoff)
		w.UnsureHandoff = w.UnsureHandoff || retagged
	}
	w.Actions = append(w.Actions, netEffect(t.View(), events, handoff, func(e Event, id string) bool { return id == e.Author })...)
	for i := range w.Actions {
		w.Actions[i].At = t.Answer().At
	}
	return w
}

// infer gives the changes that follow from today's ticket alone: that it was solved in this turn, and the hand-off of its only turn.
func (w *Work) infer(t Turn, end time.Time, handoff Handoff) []Event {
	var changes []Change
	ticket, turns := t.Ticket, 0
	for i, e := range ticket.Events {
		if e.isPublic(Staff) && i > 0 {
			turns++
		}
	}
	status, last := Text(ticket.Fields[Status]), ticket.Events[len(ticket.Events)-1]
	isLast := !slices.ContainsFunc(ticket.Events[t.answered:], func(e Event) bool { return e.By == Customer }) && !last.At.After(end)
	within := func(at time.Time) bool { return !at.Before(t.At()) && !at.After(end) }
	solved := plainStatus(status) == Solved && (ticket.Solved.IsZero() || within(ticket.Solved))
	if isLast && status != "" && (solved || within(ticket.Updated)) {
		changes, w.knowsStatus = append(changes, Change{Field: Status, To: status}), true
	}
	before := t.View().Fields
	for _, field := range []string{Tags, Group} {
		c := Change{Field: field, From: before[field], To: ticket.Fields[field]}
		if !handoff.in(c) {
			continue
		}
		if w.UnsureHandoff = turns > 1; !w.UnsureHandoff {
			w.Actions = append(w.Actions, escalation())
		}
		break
	}
	return []Event{{Changes: changes}}
}

func (w Work) knows(field string) bool { return w.audited || field == Status && w.knowsStatus }

func said(ticket string, m Message) recorder.Action {
	kind := kinds.TicketNote
	if m.Public {
		kind = kinds.TicketReply
	}
	return recorder.Action{Kind: kind, Fields: recorder.Fields{"ticket": ticket, "body": m.Body}}
}

// escalation has no fields, so that it equals a hand-off that the agent declares.
func escalation() recorder.Action {
	return recorder.Action{Kind: kinds.Escalate, Fields: recorder.Fields{}}
}

// netEffect gives the update and the hand-off that some events come to. The person's and the agent's both pass through here.
func netEffect(before View, events []Event, handoff Handoff, isSelf func(Event, string) bool) (actions []recorder.Action) {
	after := endState(before.Fields, events, isSelf)
	fields, handedOff := recorder.Fields{}, false
	for field, to := range after {
		from := before.Fields[field]
		hands := handoff.in(Change{Field: field, From: from, To: to})
		switch handedOff = handedOff || hands; {
		case field == Tags:
			from, to = Without(List(from), handoff.Tags), Without(List(to), handoff.Tags)
		case field == Status:
			from, to = plainStatus(from), plainStatus(to)
		case hands, field == Assignee && to == nil && !Same(before.Fields[Group], after[Group]): // a new group takes the assignee away
			continue
		}
		if !Same(from, to) {
			fields[field] = shown(to)
		}
	}
	if len(fields) > 0 {
		fields["ticket"] = before.ID
		actions = append(actions, recorder.Action{Kind: kinds.TicketUpdate, Fields: fields})
	}
	if handedOff {
		actions = append(actions, escalation())
	}
	return actions
}

// endState leaves out what triggers did, and the taking of a ticket, which also gives it its first group.
func endState(before Fields, events []Event, isSelf func(Event, string) bool) Fields {
	after := Fields{}
	maps.Copy(after, before)
	for _, e := range events {
		takes := slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Field == Assignee && c.To != nil && isSelf(e, Text(c.To)) })
		for _, c := range e.Changes {
			switch {
			case c.Auto, takes && c.Field == Group && c.From == nil && !c.Blind && e.Channel != API:
			case takes && c.Field == Assignee:
				after[Assignee] = before[Assignee]
			case c.Field == Tags:
				from, to := List(c.From), List(c.To)
				if c.Blind {
					from = List(after[Tags])
				}
				after[Tags] = List(append(Without(List(after[Tags]), Without(from, to)), Without(to, from)...))
			default:
				after[c.Field] = c.To
			}
		}
	}
	return after
}

func plainStatus(status any) any {
	switch status := Text(status); status {
	case New:
		return Open
	case Closed:
		return Solved
	default:
		return status
	}
}

// shown gives a value as an action holds it.
func shown(value any) any {
	if spell(value) == "" {
		return cleared
	}
	if list := List(value); len(list) > 0 {
		items := make([]any, len(list))
		for i, item := range list {
			items[i] = item
		}
		return items
	}
	return Text(value)
}
