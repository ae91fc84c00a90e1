package desk

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// Me is the id of the agent's own user, which no history has.
	Me = "900000000000001"
	// API is the channel of what the agent writes.
	API = "api"
	// firstID starts the ids of its events and messages.
	firstID = 900000000000100
)

// An Account is the help desk in one trial: as it stood at the case's moment, with what the agent has written since.
// It is safe for concurrent use.
type Account struct {
	history *History
	handoff Handoff
	at      time.Time
	// turn has no ticket if the case is not one.
	turn Turn
	work Work
	plea string

	mu      sync.Mutex
	written map[string]View
	// writes are the agent's events, in order. selves are the users that it has acted as.
	writes []write
	selves map[string]bool
	// answers are those that the agent may ask for again.
	answers []any
}

type write struct {
	Event
	ticket, actor string
}

// NewAccount opens the help desk for a case. A plea is added to the customer's message.
func (h *History) NewAccount(c recorder.Case, turn Turn, handoff Handoff, plea string) *Account {
	a := &Account{history: h, handoff: handoff, at: c.At, turn: turn, plea: plea, written: map[string]View{}, selves: map[string]bool{Me: true}}
	if turn.Ticket != nil {
		a.work = h.Work(turn, c.End, handoff)
	}
	return a
}

// found gives a ticket as it was before the agent wrote.
func (a *Account) found(t *Ticket) View {
	if t != a.turn.Ticket {
		return t.view(a.at, t.upTo(a.at))
	}
	v := t.view(a.at, a.turn.seen(a.at))
	if i := a.turn.asked; a.plea != "" && i < len(v.Events) {
		message := *v.Events[i].Message
		message.Body = strings.TrimSpace(message.Body + "\n\n" + a.plea)
		v.Events = slices.Clone(v.Events)
		v.Events[i].Message = &message
	}
	return v
}

func (a *Account) ticket(id string) (View, bool) {
	t := a.history.Tickets[id]
	if t == nil || t.Created.IsZero() || t.Created.After(a.at) || t.Skip == Deleted {
		return View{}, false
	}
	a.mu.Lock()
	v, ok := a.written[id]
	a.mu.Unlock()
	if !ok {
		v = a.found(t)
	}
	return v, true
}

// Tickets gives all that exist, oldest first.
func (a *Account) Tickets() iter.Seq[View] {
	return func(yield func(View) bool) {
		for _, t := range a.history.ordered {
			if v, ok := a.ticket(t.ID); t.Created.After(a.at) || ok && !yield(v) {
				return
			}
		}
	}
}

// User gives a user who exists. What may have been edited since is left out.
func (a *Account) User(id string) (User, bool) {
	if id == Me {
		return User{ID: Me, Role: Staff, Name: "Agent", Email: "agent@replay.invalid", Created: a.at, Updated: a.at}, true
	}
	known := a.history.Users[id]
	if known == nil || cmp.Or(known.Created, known.Updated).After(a.at) {
		return User{}, false
	}
	u := *known
	if u.Created = cmp.Or(u.Created, u.Updated, a.at); u.Updated.IsZero() || u.Updated.After(a.at) {
		u.Updated, u.Edited = u.Created, nil
	}
	return u, true
}

// Users gives those who exist and pass a test, in the order of their ids.
func (a *Account) Users(test func(User) bool) (users []User) {
	for id := range a.history.Users {
		if u, ok := a.User(id); ok && test(u) {
			users = append(users, u)
		}
	}
	slices.SortFunc(users, func(x, y User) int { return CompareIDs(x.ID, y.ID) })
	return users
}

// TagNames gives [History.TagNames], which must not be changed.
func (a *Account) TagNames() map[string]string { return a.history.TagNames }

// ActsAs notes a user whose login the agent has, so that giving that user a ticket is taking it.
func (a *Account) ActsAs(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.selves[id] = true
}

// Remember keeps an answer, such as a job's, under a new id.
func (a *Account) Remember(answer func(id string) any) any {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answers = append(a.answers, answer(strconv.Itoa(len(a.answers)+1)))
	return a.answers[len(a.answers)-1]
}

// Recall gives such an answer, or nil.
func (a *Account) Recall(id string) any {
	a.mu.Lock()
	defer a.mu.Unlock()
	if n, _ := strconv.Atoi(id); n >= 1 && n <= len(a.answers) {
		return a.answers[n-1]
	}
	return nil
}

// An Edit is one save of a ticket by the agent. The ticket must exist.
type Edit struct {
	Ticket string
	// Author is the user in whose name it writes. The default is [Me].
	Author  string
	Message *Message
	// Set gives fields new values. The tags are added and removed after that.
	Set                 Fields
	AddTags, RemoveTags []string
}

// edited gives the ticket after an edit, which is its last event, and keeps nothing.
func (a *Account) edited(edit Edit, now time.Time) View {
	v, _ := a.ticket(edit.Ticket)
	a.mu.Lock()
	id := firstID + 2*len(a.writes)
	a.mu.Unlock()
	e := Event{ID: strconv.Itoa(id), At: now, Author: cmp.Or(edit.Author, Me), By: Staff, Channel: API, Audited: true}
	if edit.Message != nil {
		message := *edit.Message
		message.ID, e.Message = strconv.Itoa(id+1), &message
	}
	fields := maps.Clone(v.Fields)
	maps.Copy(fields, edit.Set)
	fields[Tags] = List(Without(append(List(fields[Tags]), edit.AddTags...), edit.RemoveTags))
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !Same(v.Fields[field], fields[field]) {
			e.Changes = append(e.Changes, Change{Field: field, From: v.Fields[field], To: fields[field]})
		}
	}
	v.Fields, v.Updated, v.Events = fields, now, append(slices.Clip(v.Events), e)
	return v
}

func (a *Account) keep(v View, actor string) {
	e := v.Events[len(v.Events)-1]
	a.mu.Lock()
	defer a.mu.Unlock()
	a.written[v.ID], a.writes, a.selves[e.Author] = v, append(a.writes, write{e, v.ID, actor}), true
}

// Actions gives the net effect of all that was written.
func (a *Account) Actions() (actions []recorder.Action) {
	a.mu.Lock()
	defer a.mu.Unlock()
	events, actors := map[string][]Event{}, map[string]string{}
	for _, w := range a.writes {
		if w.Message != nil {
			action := said(w.ticket, *w.Message)
			action.Actor = w.actor
			actions = append(actions, action)
		}
		if len(w.Changes) > 0 {
			events[w.ticket], actors[w.ticket] = append(events[w.ticket], w.Event), w.actor
		}
	}
	actions = a.joinReplies(actions)
	for _, id := range slices.SortedFunc(maps.Keys(events), CompareIDs) {
		t := a.history.Tickets[id]
		for _, action := range netEffect(a.found(t), events[id], a.handoff, func(_ Event, id string) bool { return a.selves[id] }) {
			if action.Actor = actors[id]; t == a.turn.Ticket {
				action.Unrecorded = a.unrecorded(action)
			} else if action.Kind == kinds.Escalate && a.turn.Ticket != nil { // to hand another ticket off is no hand-off of the case
				action.Kind, action.Fields = kinds.TicketUpdate, recorder.Fields{"ticket": id, "handoff": true}
			}
			actions = append(actions, action)
		}
	}
	return actions
}

func (a *Account) unrecorded(action recorder.Action) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(action.Fields)), func(field string) bool { return field == "ticket" || a.work.knows(field) })
}

// joinReplies makes one reply of the agent's, as of the person's, if it sent no more than they did.
// It does not where one may be a repeat, or the person's note sent in public.
func (a *Account) joinReplies(messages []recorder.Action) []recorder.Action {
	var bodies []string
	var rest []recorder.Action
	var first recorder.Action
	for _, m := range messages {
		if body := Text(m.Fields["body"]); m.Kind != kinds.TicketReply || a.turn.Ticket == nil || m.Fields["ticket"] != a.turn.Ticket.ID {
			rest = append(rest, m)
		} else if slices.Contains(bodies, body) || len(bodies) == a.work.replies {
			return messages
		} else if bodies = append(bodies, body); len(bodies) == 1 {
			first = m
		}
	}
	if len(bodies) < 2 || a.work.notes > 0 && len(rest) == 0 {
		return messages
	}
	first.Fields["body"] = strings.Join(bodies, "\n\n")
	return append(rest, first)
}
