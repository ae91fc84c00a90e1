package desk

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A History is a help desk's whole past. Once it is read, it does not change, and is safe for concurrent use.
type History struct {
	Tickets map[string]*Ticket
	Users   map[string]*User
	// TagNames has each tag's name by its id, in a product whose tags have ids.
	TagNames map[string]string
	// ordered has the tickets, oldest first.
	ordered []*Ticket
}

// NewHistory returns an empty one, for a [Reader] to fill.
func NewHistory() *History {
	return &History{Tickets: map[string]*Ticket{}, Users: map[string]*User{}, TagNames: map[string]string{}}
}

// Ticket returns the ticket of some id, which it adds if need be.
func (h *History) Ticket(id string) *Ticket {
	if h.Tickets[id] == nil {
		h.Tickets[id] = &Ticket{ID: id}
	}
	return h.Tickets[id]
}

// User returns the user of some id, whom it adds if need be.
func (h *History) User(id string) *User {
	if h.Users[id] == nil {
		h.Users[id] = &User{ID: id}
	}
	return h.Users[id]
}

// Ordered lists the tickets, oldest first.
func (h *History) Ordered() []*Ticket { return h.ordered }

// CompareIDs orders ids as numbers, if they are.
func CompareIDs(x, y string) int { return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)) }

var botName = text.LazyRegexp(`(?i)\b(chat)?bot\b|\bauto-?respon|\bAI agent\b`)

// complete works out what a reader may leave open: the order of events, who is staff, and since when a user exists.
func (h *History) complete() {
	for _, t := range h.Tickets {
		slices.SortStableFunc(t.Events, func(x, y Event) int { return x.At.Compare(y.At) })
		if len(t.Events) > 0 {
			if first := t.Events[0]; t.Created.IsZero() || first.At.Before(t.Created) {
				t.Created = first.At
			}
			t.Requester = cmp.Or(t.Requester, t.Events[0].Author)
		}
		h.findStaff(t)
	}
	for _, u := range h.Users {
		if u.Role == Staff && botName().MatchString(u.Name) {
			u.Role = Bot
		}
	}
	h.order()
	for _, t := range h.ordered {
		h.meet(t.Requester, Customer, t.Created)
	}
	for _, t := range h.ordered {
		for i := range t.Events {
			h.attribute(t, &t.Events[i])
		}
	}
}

func (h *History) order() {
	h.ordered = slices.SortedFunc(maps.Values(h.Tickets), func(x, y *Ticket) int {
		return cmp.Or(x.Created.Compare(y.Created), CompareIDs(x.ID, y.ID))
	})
}

// findStaff knows them by what no customer can do.
func (h *History) findStaff(t *Ticket) {
	ids := []string{Text(t.Fields[Assignee])}
	for _, e := range t.Events {
		if e.Message != nil && !e.Message.Public && e.By == "" && e.Author != t.Requester {
			ids = append(ids, e.Author)
		}
	}
	for _, id := range ids {
		if id != "" && h.User(id).Role == "" {
			h.User(id).Role = Staff
		}
	}
}

func (h *History) attribute(t *Ticket, e *Event) {
	u := h.meet(e.Author, cmp.Or(e.By, Staff), e.At)
	switch {
	case e.By != "":
	case u == nil:
		e.By = Bot
	case u.Role == Staff && e.Author == t.Requester && e.Message != nil && e.Message.Public: // staff ask for help too
		e.By = Customer
	default:
		e.By = u.Role
	}
}

// meet notes that a user existed at some moment.
func (h *History) meet(id string, likely Role, at time.Time) *User {
	if id == "" {
		return nil
	}
	u := h.User(id)
	if u.Role = cmp.Or(u.Role, likely); u.Created.IsZero() || at.Before(u.Created) {
		u.Created = at
	}
	return u
}

// MarkBots takes the users with some ids, names or addresses for bots. It returns those that name nobody.
func (h *History) MarkBots(names []string) (unknown []string) {
	for _, name := range names {
		found := false
		for _, u := range h.Users {
			if u.ID == name || u.Role != Customer && (strings.EqualFold(u.Email, name) || strings.EqualFold(u.Name, name)) {
				u.Role, found = Bot, true
			}
		}
		if !found {
			unknown = append(unknown, name)
		}
	}
	for _, t := range h.ordered {
		for i, e := range t.Events {
			if u := h.Users[e.Author]; u != nil && u.Role == Bot {
				t.Events[i].By = Bot
			}
		}
	}
	return unknown
}
