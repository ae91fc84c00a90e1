package zendesk

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// looseComments are a reply of /tickets/ID/comments, which does not say the id. After is the ticket before it in the file.
type looseComments struct {
	file, after string
	events      []desk.Event
}

var (
	ticketInURL = text.LazyRegexp(`/tickets/(\d+)/comments`)
	digits      = text.LazyRegexp(`\d+`)
)

func (r *reader) readComments(o object) error {
	events, err := r.comments(o["comments"])
	if err != nil || len(events) == 0 {
		return err
	}
	ticket := id(o, "ticket")
	for _, comment := range desk.Objects(o["comments"]) {
		ticket = cmp.Or(ticket, desk.Text(comment["ticket_id"]))
	}
	if found := ticketInURL().FindStringSubmatch(fmt.Sprint(o["links"], o["next_page"], o["previous_page"], o["url"])); found != nil {
		ticket = cmp.Or(ticket, found[1])
	}
	if ticket == "" {
		r.loose = append(r.loose, looseComments{r.file, r.latest, events})
		return nil
	}
	t := r.Ticket(ticket)
	t.Events = append(t.Events, events...)
	return nil
}

func opener(at time.Time, body string) string {
	return fmt.Sprintf("%d %.40s", at.Unix(), strings.Join(strings.Fields(body), " "))
}

func (r *reader) noteOpener(t *desk.Ticket, description string) {
	if key := opener(t.Created, description); !slices.Contains(r.openers[key], t.ID) && len(r.openers[key]) < 2 {
		r.openers[key] = append(r.openers[key], t.ID)
	}
}

// owner finds the ticket of some comments: by an audit of theirs, by its description, by their place in the file, or by the file's name.
func (r *reader) owner(l looseComments, byEvent map[string]string, placed map[string]bool) string {
	for _, e := range l.events {
		if ticket := cmp.Or(byEvent["audit "+e.ID], byEvent["comment "+e.Message.ID]); ticket != "" {
			return ticket
		}
		if same := r.openers[opener(e.At, e.Message.Body)]; len(same) == 1 {
			return same[0]
		}
	}
	if l.after != "" {
		return l.after
	}
	name := path.Base(l.file)
	if !digits().MatchString(name) {
		name = path.Base(path.Dir(l.file))
	}
	// A page's number may be a ticket's too, but that ticket would hardly start with these comments, or with an earlier page of them.
	if t := r.Tickets[digits().FindString(name)]; t != nil && (placed[t.ID] || t.Created.Sub(l.events[0].At).Abs() <= time.Minute) {
		return t.ID
	}
	return ""
}

func (r *reader) placeLoose() error {
	if len(r.loose) == 0 {
		return nil
	}
	byEvent := map[string]string{}
	for _, t := range r.Tickets {
		for _, e := range t.Events {
			if byEvent["audit "+e.ID] = t.ID; e.Message != nil {
				byEvent["comment "+e.Message.ID] = t.ID
			}
		}
	}
	delete(byEvent, "audit ")
	delete(byEvent, "comment ")
	placed := map[string]bool{}
	slices.SortStableFunc(r.loose, func(x, y looseComments) int { return x.events[0].At.Compare(y.events[0].At) })
	for _, l := range r.loose {
		t := r.Tickets[r.owner(l, byEvent, placed)]
		if t == nil {
			return usererr.New("nothing says which ticket these comments belong to").At(l.file).
				Fix("Save the ticket too, and name the file after its id, as in comments/123.json")
		}
		t.Events, placed[t.ID] = append(t.Events, l.events...), true
	}
	return nil
}

func (r *reader) Finish() error {
	if err := r.placeLoose(); err != nil {
		return err
	}
	for id, t := range r.Tickets {
		if t.Events = distinct(t.Events); len(t.Events) == 0 && t.Fields == nil { // only its metrics
			delete(r.Tickets, id)
			continue
		}
		r.completeChanges(t)
		t.Skip = r.skip(t)
	}
	return nil
}

// distinct keeps one of the forms in which a save was read: the audit, or else the fullest.
func distinct(events []desk.Event) []desk.Event {
	fullness := func(e desk.Event) int {
		n := len(e.Changes)
		if e.Audited {
			n += 1 << 10
		}
		return n
	}
	slices.SortStableFunc(events, func(x, y desk.Event) int { return cmp.Compare(fullness(y), fullness(x)) })
	var kept []desk.Event
	seen := map[string]int{}
	for _, e := range events {
		names, at := namesOf(e), len(kept)
		for _, name := range names {
			if i, ok := seen[name]; ok {
				at = i
			}
		}
		if at == len(kept) {
			kept = append(kept, e)
		} else if first := &kept[at]; first.Message == nil && e.Message != nil {
			first.Message = e.Message
		} else if e.Message != nil && first.Message.Body != e.Message.Body && e.Message.ID != first.Message.ID && e.Message.ID != "" {
			at, kept = len(kept), append(kept, e) // a trigger's comment within the same save
		}
		for _, name := range names {
			seen[name] = at
		}
	}
	slices.SortStableFunc(kept, func(x, y desk.Event) int { return cmp.Or(x.At.Compare(y.At), order(x, y)) })
	return kept
}

func namesOf(e desk.Event) (names []string) {
	if e.ID != "" {
		names = append(names, "audit "+e.ID)
	}
	if e.Message != nil {
		return append(names, fmt.Sprint("words ", e.At.Unix(), e.Author, e.Message.Body), "comment "+cmp.Or(e.Message.ID, fmt.Sprintf("%p", e.Message)))
	}
	return append(names, fmt.Sprint("changes ", e.ID, e.At.Unix(), e.Author, e.Changes))
}

// order settles a tie within one second by the ids, which grow.
func order(x, y desk.Event) int {
	switch {
	case x.ID != "" && y.ID != "" && x.ID != y.ID:
		return desk.CompareIDs(x.ID, y.ID)
	case x.Message != nil && y.Message != nil:
		return desk.CompareIDs(x.Message.ID, y.Message.ID)
	}
	return 0
}

// completeChanges gives each change of tags the whole list, and a tick box the values that the ticket has for it.
// A ticket that only audits speak of gets its fields from them.
func (r *reader) completeChanges(t *desk.Ticket) {
	state := desk.Fields{}
	for _, e := range t.Events {
		for i := range e.Changes {
			c := &e.Changes[i]
			if before := desk.List(state[desk.Tags]); c.Field == desk.Tags && r.deltas[e.ID] {
				c.From, c.To = desk.List(append(before, desk.List(c.From)...)), desk.List(append(desk.Without(before, desk.List(c.From)), desk.List(c.To)...))
			}
			switch t.Fields[c.Field].(type) {
			case bool:
				c.From, c.To = isTicked(c.From), isTicked(c.To)
			case []string:
				c.From, c.To = tags(c.From), tags(c.To)
			}
			state[c.Field] = c.To
		}
	}
	if t.Fields == nil {
		t.Fields = state
	}
}

func isTicked(value any) bool { return value == true || value == "1" || value == "true" }

func (r *reader) skip(t *desk.Ticket) desk.Reason {
	tagged := desk.List(t.Fields[desk.Tags])
	answered := slices.ContainsFunc(t.Events, func(e desk.Event) bool {
		return e.Message != nil && e.Message.Public && e.By == "" && e.Author != t.Requester
	})
	switch status := desk.Text(t.Fields[desk.Status]); {
	case slices.Contains(tagged, "closed_by_merge"):
		return desk.Merged
	case slices.Contains(tagged, "spam"), status == "spam", status == "suspended", r.suspended[t.Requester] && !answered:
		return desk.Spam
	case status == "deleted":
		return desk.Deleted
	}
	return ""
}
