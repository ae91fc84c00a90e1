package helpdesk_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

const (
	anna, ben, robot = 11, 12, 13
	asked            = "I was charged twice this month. Could you please look into it?"
	answered         = "Thank you for writing to us. Could you tell me which card you used for this payment?"
	german           = "Vielen Dank für Ihre Nachricht. Können Sie mir bitte sagen, welche Karte Sie verwendet haben?"
)

// noon is three hours after the moment of the shared suite's case.
var noon = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

// A save is one audit. Its minute counts from noon, and its author is the ticket's customer if it is 0.
type save struct {
	minute, by int
	say, note  string
	set        object
	// trigger is what a trigger changed within the save.
	trigger object
	via     string
}

// A history is a Zendesk account, which can be written in each of the ways that Zendesk has.
type history map[int][]save

func (s save) at() string {
	return noon.Add(time.Duration(s.minute) * time.Minute).Format(time.RFC3339)
}

func customer(ticket int) object {
	return object{"id": 1000 + ticket, "role": "end-user", "name": fmt.Sprint("Zelda Quirk", ticket), "email": fmt.Sprintf("zelda%d@corp.test", ticket)}
}

var staff = []any{
	object{"id": anna, "role": "agent", "name": "Anna Visser", "email": "anna@shop.test"},
	object{"id": ben, "role": "admin", "name": "Ben Okafor", "email": "ben@shop.test"},
	object{"id": robot, "role": "agent", "name": "Answer Bot"},
}

type forms struct {
	ticket                   object
	comments, audits, events []any
}

func (h history) forms(id int) (f forms) {
	state, saves := object{}, h[id]
	for n, s := range saves {
		audit, author, channel := id*1000+n*10, s.by, "web"
		if author == 0 {
			author = 1000 + id
		}
		if s.via != "" {
			channel = s.via
		}
		var events, children []any
		if body := s.say + s.note; body != "" {
			comment := object{"id": audit + 1, "type": "Comment", "author_id": author, "body": body, "public": s.note == "", "audit_id": audit}
			child, listed := maps.Clone(comment), maps.Clone(comment)
			child["event_type"], listed["created_at"], listed["via"] = "Comment", s.at(), object{"channel": channel}
			events, children, f.comments = append(events, comment), append(children, child), append(f.comments, listed)
		}
		kind, set := "Change", object{}
		if n == 0 {
			kind, set = "Create", object{"status": "new", "subject": "Double charge"}
		}
		maps.Copy(set, s.set)
		maps.Copy(set, s.trigger)
		for _, name := range slices.Sorted(maps.Keys(set)) {
			event := object{"type": kind, "field_name": name, "value": set[name], "previous_value": state[name]}
			child := object{"event_type": kind, name: set[name], "previous_value": state[name]}
			if name == "77" {
				child = object{"event_type": kind, "custom_ticket_fields": object{name: set[name]}, "previous_value": state[name]}
			}
			if s.trigger[name] != nil {
				event["via"], child["via"] = object{"channel": "rule", "source": object{"rel": "trigger"}}, "Rule"
			}
			events, children, state[name] = append(events, event), append(children, child), set[name]
		}
		f.audits = append(f.audits, object{
			"id": audit, "ticket_id": id, "created_at": s.at(), "author_id": author, "via": object{"channel": channel}, "events": events,
		})
		f.events = append(f.events, object{
			"id": audit, "ticket_id": id, "created_at": s.at(), "updater_id": author, "via": channel, "event_type": "Audit", "child_events": children,
		})
	}
	f.ticket = object{
		"id": id, "requester_id": 1000 + id, "created_at": saves[0].at(), "updated_at": saves[len(saves)-1].at(), "description": saves[0].say,
		"custom_fields": []any{object{"id": 77, "value": state["77"]}},
	}
	delete(state, "77")
	maps.Copy(f.ticket, state)
	return f
}

func (h history) lines(each func(id int, f forms) []any) string {
	var out strings.Builder
	for _, id := range slices.Sorted(maps.Keys(h)) {
		for _, value := range each(id, h.forms(id)) {
			out.WriteString(encode(value) + "\n")
		}
	}
	return out.String()
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// export has comments and no audits.
func (h history) export() string {
	return encode(object{"users": staff}) + "\n" + h.lines(func(id int, f forms) []any {
		delete(f.ticket, "requester_id")
		f.ticket["requester"], f.ticket["comments"] = customer(id), f.comments
		return []any{f.ticket}
	})
}

// replies has each ticket, and then one more reply about it.
func (h history) replies(more func(forms) object) string {
	return encode(object{"users": staff}) + "\n" + h.lines(func(id int, f forms) []any {
		return []any{object{"ticket": f.ticket}, more(f), object{"user": customer(id)}}
	})
}

func (h history) audited() string {
	return h.replies(func(f forms) object { return object{"audits": f.audits} })
}

func tags(names ...string) []string { return append([]string{}, names...) }
