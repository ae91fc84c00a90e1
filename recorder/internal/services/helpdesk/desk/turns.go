package desk

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Handoff says which changes to a ticket pass it to someone else.
type Handoff struct {
	Tags   []string `yaml:"tags"`
	Groups []string `yaml:"groups"`
}

// in reports whether a change hands the ticket off.
func (h Handoff) in(c Change) bool {
	if c.Field == Group {
		return slices.Contains(h.Groups, Text(c.To)) && !Same(c.From, c.To)
	}
	return c.Field == Tags && slices.ContainsFunc(Without(List(c.To), List(c.From)), func(tag string) bool { return slices.Contains(h.Tags, tag) })
}

// A Reason says why a ticket has no turn. Snapshots store it.
type Reason string

// The reasons.
const (
	NoAnswer   Reason = "no answer"
	NoQuestion Reason = "nothing from the customer"
	NoComments Reason = "no comments in the history"
	ByBot      Reason = "answered by a bot"
	Merged     Reason = "merged"
	Spam       Reason = "spam"
	Deleted    Reason = "deleted"
)

// A Turn is a customer's message and a person's answer to it, which is a public reply or a hand-off.
type Turn struct {
	Ticket *Ticket
	// Number counts from 1.
	Number int
	// asked and answered are places among the ticket's events.
	asked, answered int
}

// ID is that of the turn's case.
func (t Turn) ID() string { return fmt.Sprint(t.Ticket.ID, "-", t.Number) }

// At is when the customer last wrote before the answer.
func (t Turn) At() time.Time { return t.Ticket.Events[t.asked].At }

// Answer is the person's.
func (t Turn) Answer() Event { return t.Ticket.Events[t.answered] }

// Turns cuts a ticket up, or says why it has none.
func (t *Ticket) Turns(handoff Handoff) (turns []Turn, skipped Reason) {
	if t.Skip != "" {
		return nil, t.Skip
	}
	asked, skipped := -1, NoComments
	for i, e := range t.Events {
		switch {
		case e.By == Customer && e.Message != nil:
			asked, skipped = i, NoAnswer
		case asked < 0 && e.Message != nil:
			skipped = NoQuestion
		case asked < 0:
		case e.isPublic(Staff), e.By == Staff && slices.ContainsFunc(e.Changes, func(c Change) bool { return !c.Auto && handoff.in(c) }):
			turns, asked = append(turns, Turn{Ticket: t, Number: len(turns) + 1, asked: asked, answered: i}), -1
		case e.isPublic(Bot):
			skipped = ByBot
		}
	}
	if turns != nil {
		return turns, ""
	}
	return nil, skipped
}

// View gives the ticket as the person found it.
func (t Turn) View() View { return t.Ticket.view(t.At(), t.seen(t.At())) }

// seen counts the events until a moment, short of the person's own: times are only to the second.
func (t Turn) seen(at time.Time) int {
	n := t.Ticket.upTo(at)
	for i := t.asked + 1; i < n; i++ {
		if t.Ticket.Events[i].By == Staff {
			return i
		}
	}
	return n
}

// A Line is one message of a case's input.
type Line struct {
	Role string    `json:"role"`
	Body string    `json:"body"`
	At   time.Time `json:"at"`
}

// Conversation gives the messages up to the customer's. Only the first keeps its quoted mail, which the others do not repeat.
func (t Turn) Conversation() (lines []Line) {
	for _, e := range t.Ticket.Events[:t.asked+1] {
		if e.Message == nil {
			continue
		}
		line := Line{Role: "staff", Body: e.Message.Body, At: e.At}
		if e.By == Customer {
			line.Role = "customer"
		} else if !e.Message.Public {
			line.Role = "note"
		}
		if lines != nil && line.Role != "note" {
			line.Body = withoutQuotes(line.Body)
		}
		lines = append(lines, line)
	}
	return lines
}

// work lists what staff did in the turn: up to the answer, and from then until end or the customer's next message.
// What another person does after a hand-off is no part of it.
func (t Turn) work(end time.Time) (events []Event) {
	answer := t.Answer()
	for i := t.asked + 1; i < len(t.Ticket.Events); i++ {
		e := t.Ticket.Events[i]
		if i > t.answered && (e.At.After(end) || e.By == Customer && e.Message != nil) {
			break
		}
		if e.By == Staff && (i <= t.answered || e.Author == answer.Author) {
			events = append(events, e)
		}
	}
	return events
}

// Label names a user for reviewers.
func (h *History) Label(id string) string {
	u := cmp.Or(h.Users[id], new(User))
	return cmp.Or(u.Name, u.Email, id)
}
