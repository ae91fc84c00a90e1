package intercom

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

const (
	// title is a field of its own, as it can be written later, and the subject cannot.
	title   = "title"
	snoozed = "snoozed"
	// language is an attribute that Intercom sets from the opening message.
	language = "Language"
	// teamAsText keeps the history's spelling of a team's id. Intercom's description has a number, and its client's types a string.
	teamAsText = "team_as_text"
)

// statuses has the model's status by Intercom's state. A closed conversation can be opened again, so it is solved.
var statuses = map[string]string{"open": desk.Open, "closed": desk.Solved, snoozed: snoozed}

var (
	// intercomsOwn are attributes that it keeps up to date without a part, and that tell how a conversation ended.
	intercomsOwn = text.LazyRegexp(`^(?:(?:Fin|AI|CX|Copilot|Workflow)\b|Has attachments$|Auto-translated$|Imported via standalone$)`)
	// carriesReply are the types of part whose body the customer gets. Intercom's list of types is open.
	carriesReply = text.LazyRegexp(`^(?:comment|quick_reply|open|close|snoozed|unsnoozed|assign_and_\w+|\w*assignment)?$`)
	opens        = text.LazyRegexp(`^open$|reopen|unsnooze`)
	// edits are the types of part that change a field, and may not say to what.
	edits = text.LazyRegexp(`attribute_updated|priority|title`)
)

// A thread is a conversation while it is read.
type thread struct {
	*desk.Ticket
	opening       desk.Event
	parts, tagged []part
	seen          map[string]bool
	// whole says that some copy had the parts, which those in a list have not.
	whole bool
}

// A part is an event that knows its new values, and not yet the former ones.
type part struct {
	desk.Event
	set            desk.Fields
	added, removed []string
	// retags says that it changed tags, whether or not it says which.
	retags bool
}

func (r *reader) part(e desk.Event, o object) part {
	kind, p := desk.Text(o["part_type"]), part{Event: e, set: desk.Fields{}}
	u := r.history.Users[e.Author]
	isCustomer, public := u != nil && u.Role == desk.Customer, carriesReply().MatchString(kind)
	if public || !isCustomer {
		p.Message = message(o, public)
	}
	switch {
	case kind == "close":
		p.set[desk.Status] = desk.Solved
	case kind == snoozed:
		p.set[desk.Status] = snoozed
	case opens().MatchString(kind), isCustomer && p.Message != nil:
		p.set[desk.Status] = desk.Open
	}
	if to := desk.Object(o["assigned_to"]); to["type"] == "team" {
		p.set[desk.Group], p.set[desk.Assignee] = assignee(to["id"]), nil
	} else if to != nil && to["type"] != "contact" || to == nil && strings.Contains(kind, "assign") && p.Message == nil {
		p.set[desk.Assignee] = assignee(to["id"])
	}
	details := desk.Object(o["event_details"])
	name, value := desk.Text(desk.Object(details["attribute"])["name"]), desk.Object(details["value"])
	p.added, p.removed, p.retags = desk.List(details["tags_added"]), desk.List(details["tags_removed"]), strings.Contains(kind, "tags_updated")
	switch {
	case name == language, intercomsOwn().MatchString(name):
	case name != "" && value != nil:
		p.set[desk.Custom+name] = value["name"]
	case edits().MatchString(kind):
		p.Audited = false
	}
	return p
}

// finish plays the parts in order, which gives each change its former value.
func (th *thread) finish() {
	parts := append(th.parts, slices.DeleteFunc(slices.Clone(th.tagged), func(p part) bool { return p.At.IsZero() })...)
	slices.SortStableFunc(parts, func(x, y part) int { return x.At.Compare(y.At) })
	// A tag with no time or no author may be the person's in any turn.
	unsure := slices.ContainsFunc(th.tagged, func(p part) bool { return p.At.IsZero() || p.Author == "" })
	state := desk.Fields{desk.Subject: th.Fields[desk.Subject], desk.Status: desk.Open}
	th.Events = []desk.Event{th.opening}
	for _, p := range parts {
		if p.At.Before(th.Created) { // the opening message stays the first
			p.At = th.Created
		}
		tags := desk.List(desk.Without(append(desk.List(state[desk.Tags]), p.added...), p.removed))
		p.set[desk.Tags] = tags
		p.Changes, p.Audited = th.changes(state, p.set), p.Audited && !unsure
		if th.hidesTags(p) {
			p.Changes, p.Audited = append(p.Changes, desk.Change{Field: desk.Tags, From: tags, To: tags, Blind: true}), false
		}
		if p.Message != nil || p.Changes != nil || !p.Audited {
			th.Events = append(th.Events, p.Event)
		}
	}
	th.explainRest(state)
	if !th.whole {
		th.Skip = desk.NoComments
	}
}

// hidesTags reports whether a part changed tags in a way that today's tags do not show, as when one was taken off since.
func (th *thread) hidesTags(p part) bool {
	return p.retags && len(p.added)+len(p.removed) == 0 &&
		!slices.ContainsFunc(th.tagged, func(tag part) bool { return tag.At.Sub(p.At).Abs() <= 2*time.Second })
}

func (th *thread) changes(state, set desk.Fields) (changes []desk.Change) {
	for _, field := range slices.Sorted(maps.Keys(set)) {
		to := set[field]
		if today := th.Fields[field]; today != nil && desk.Text(today) != "" && desk.Text(today) == desk.Text(to) {
			to = today // a part has every value as text
		}
		if !desk.Same(state[field], to) {
			changes, state[field] = append(changes, desk.Change{Field: field, From: state[field], To: to}), to
		}
	}
	return changes
}

// explainRest dates the values for which there is no part at the last update, so that nobody sees them too early.
func (th *thread) explainRest(state desk.Fields) {
	if last := th.Events[len(th.Events)-1].At; last.After(th.Updated) {
		th.Updated = last
	}
	changes := th.changes(state, th.Fields)
	for i := range changes {
		changes[i].From, changes[i].Blind = nil, true
	}
	if changes != nil {
		th.Events = append(th.Events, desk.Event{At: th.Updated, By: desk.Bot, Audited: true, Changes: changes})
	}
}
