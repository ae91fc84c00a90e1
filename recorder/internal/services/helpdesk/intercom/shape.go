package intercom

import (
	"cmp"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// conversation gives one as lists have it, without its parts.
func (c call) conversation(v desk.View) object {
	c.Shows(v)
	attributes := pick(v.Fixed, language)
	for field, value := range v.Fields {
		if name, ok := strings.CutPrefix(field, desk.Custom); ok && value != nil {
			attributes[name] = value
		}
	}
	contacts, admins, tags := []object{}, []object{}, []object{}
	for _, id := range participants(v, desk.Customer) {
		u, _ := c.User(id)
		contacts = append(contacts, object{"type": "contact", "id": id, "external_id": u.Fixed["external_id"]})
	}
	for _, id := range participants(v, desk.Staff) {
		admins = append(admins, object{"type": "admin", "id": id})
	}
	for _, name := range desk.List(v.Fields[desk.Tags]) {
		tags = append(tags, c.appliedTag(v, name))
	}
	return object{
		"type": "conversation", "id": v.ID, "title": v.Fields[title], "created_at": v.Created.Unix(), "updated_at": v.Updated.Unix(),
		"waiting_since": waitingSince(v), "snoozed_until": nil, "open": state(v) != "closed", "state": state(v), "read": waitingSince(v) != nil,
		"priority": priority(v), "admin_assignee_id": number(v.Fields[desk.Assignee]), "team_assignee_id": team(v),
		"tags": object{"type": "tag.list", "tags": tags}, "source": c.source(v), "custom_attributes": attributes,
		"contacts": object{"type": "contact.list", "contacts": contacts}, "teammates": object{"type": "admin.list", "admins": admins},
		"statistics": statistics(v), "conversation_rating": nil, "sla_applied": nil, "first_contact_reply": nil,
	}
}

func (c call) withParts(v desk.View) object {
	o, parts := c.conversation(v), []object{}
	for _, e := range v.Events[min(1, len(v.Events)):] {
		if part := c.part(e); e.ID != "" && part["part_type"] != nil {
			parts = append(parts, part)
		}
	}
	o["conversation_parts"] = object{"type": "conversation_part.list", "conversation_parts": parts, "total_count": len(parts)}
	return o
}

func opening(v desk.View) desk.Event {
	if len(v.Events) == 0 {
		return desk.Event{}
	}
	return v.Events[0]
}

func (c call) source(v desk.View) object {
	o := c.words(opening(v))
	o["type"], o["url"], o["subject"] = v.Fixed["channel"], v.Fixed["url"], c.body(desk.Text(v.Fields[desk.Subject]))
	o["delivered_as"], o["body"] = cmp.Or(desk.Text(v.Fixed["delivered_as"]), "customer_initiated"), desk.Text(o["body"])
	return o
}

// words gives what the opening message and a part have in common.
func (c call) words(e desk.Event) object {
	m, files := cmp.Or(e.Message, new(desk.Message)), []object{}
	for _, name := range m.Files {
		files = append(files, object{"type": "upload", "name": name, "url": "https://downloads.replay.invalid/attachment"})
	}
	return object{"id": e.ID, "body": orNil(c.body(m.Body)), "author": c.author(e), "attachments": files, "redacted": false}
}

func (c call) author(e desk.Event) object {
	u, _ := c.User(e.Author)
	kind := map[desk.Role]string{desk.Customer: "user", desk.Staff: "admin", desk.Bot: "bot"}[e.By]
	if u.Fixed["role"] == "lead" {
		kind = "lead"
	}
	return object{"type": kind, "id": e.Author, "name": orNil(u.Name), "email": u.Email}
}

func (c call) part(e desk.Event) object {
	o := c.words(e)
	maps.Copy(o, object{"type": "conversation_part", "created_at": e.At.Unix(), "updated_at": e.At.Unix(), "notified_at": e.At.Unix()})
	if o["assigned_to"], o["external_id"] = nil, nil; e.Message != nil {
		o["part_type"] = "comment"
	}
	for _, change := range e.Changes { // in the order of their fields, so that a team wins over an admin, and the state over both
		switch name, custom := strings.CutPrefix(change.Field, desk.Custom); {
		case change.Field == desk.Assignee:
			o["part_type"], o["assigned_to"] = "assignment", object{"type": "admin", "id": change.To}
		case change.Field == desk.Group:
			o["part_type"], o["assigned_to"] = "assignment", object{"type": "team", "id": change.To}
		case change.Field == desk.Status && (e.By != desk.Customer || e.Message == nil):
			o["part_type"] = cmp.Or(map[string]string{desk.Solved: "close", snoozed: snoozed}[desk.Text(change.To)], "open")
		case custom && e.Message == nil:
			o["part_type"] = "conversation_attribute_updated_by_admin"
			o["event_details"] = object{"attribute": object{"name": name}, "value": object{"name": desk.Text(change.To)}}
		}
	}
	if e.Message != nil && !e.Message.Public {
		o["part_type"] = "note"
	}
	return o
}

var breaks = strings.NewReplacer("\n\n", "</p><p>", "\n", "<br>", "&#39;", "'", "&#34;", `"`)

func (c call) body(text string) string {
	if text == "" || c.param("display_as") == "plaintext" {
		return text
	}
	return "<p>" + breaks.Replace(html.EscapeString(text)) + "</p>"
}

func state(v desk.View) string {
	return cmp.Or(map[string]string{desk.Solved: "closed", snoozed: snoozed}[desk.Text(v.Fields[desk.Status])], "open")
}

func team(v desk.View) any {
	if v.Fixed[teamAsText] == true {
		return v.Fields[desk.Group]
	}
	return number(v.Fields[desk.Group])
}

func priority(v desk.View) string { return cmp.Or(desk.Text(v.Fields[desk.Priority]), "not_priority") }

func participants(v desk.View, role desk.Role) (ids []string) {
	if role == desk.Customer && v.Requester != "" {
		ids = []string{v.Requester}
	}
	for _, e := range v.Events {
		if e.By == role && e.Author != "" && !slices.Contains(ids, e.Author) {
			ids = append(ids, e.Author)
		}
	}
	return ids
}

// waitingSince is when the customer first wrote what no admin has answered.
func waitingSince(v desk.View) (since any) {
	for _, e := range v.Messages() {
		if e.By == desk.Customer && since == nil {
			since = e.At.Unix()
		} else if e.By == desk.Staff && e.Message.Public {
			since = nil
		}
	}
	if state(v) == "closed" {
		return nil
	}
	return since
}

// statistics are worked out from the events, as the saved ones are today's.
func statistics(v desk.View) object {
	o, reopens := object{"type": "conversation_statistics"}, 0
	for _, what := range []string{"contact_reply", "admin_reply", "close"} {
		o["first_"+what+"_at"], o["last_"+what+"_at"] = nil, nil
	}
	note := func(what string, e desk.Event) {
		o["first_"+what+"_at"], o["last_"+what+"_at"] = cmp.Or[any](o["first_"+what+"_at"], e.At.Unix()), e.At.Unix()
	}
	for _, e := range v.Events {
		if e.Message != nil && e.Message.Public && e.By != desk.Bot {
			note(map[desk.Role]string{desk.Customer: "contact_reply", desk.Staff: "admin_reply"}[e.By], e)
		}
		for _, change := range e.Changes {
			if change.Field == desk.Status && change.To == desk.Solved {
				note("close", e)
			} else if change.Field == desk.Status && change.From == desk.Solved {
				reopens++
			}
		}
	}
	o["count_reopens"] = reopens
	return o
}

func (c call) tagID(name string) string {
	for _, id := range slices.Sorted(maps.Keys(c.TagNames())) {
		if c.TagNames()[id] == name {
			return id
		}
	}
	return ""
}

func tag(id, name string) object { return object{"type": "tag", "id": id, "name": name} }

func (c call) appliedTag(v desk.View, name string) object {
	o := tag(c.tagID(name), name)
	for _, e := range v.Events {
		if slices.ContainsFunc(e.Changes, func(change desk.Change) bool {
			return change.Field == desk.Tags && slices.Contains(desk.Without(desk.List(change.To), desk.List(change.From)), name)
		}) {
			o["applied_at"], o["applied_by"] = e.At.Unix(), object{"type": "admin", "id": orNil(e.Author)}
		}
	}
	return o
}

func contact(u desk.User) object {
	_, domain, _ := strings.Cut(u.Email, "@")
	o := object{
		"type": "contact", "id": u.ID, "workspace_id": "replay", "role": "user", "external_id": nil, "name": orNil(u.Name),
		"email": orNil(u.Email), "email_domain": orNil(domain), "phone": orNil(u.Phone), "created_at": u.Created.Unix(), "updated_at": u.Updated.Unix(),
		"has_hard_bounced": false, "marked_email_as_spam": false, "unsubscribed_from_emails": false, "custom_attributes": object{},
	}
	maps.Copy(o, u.Fixed)
	maps.Copy(o, u.Edited)
	return o
}

func admin(u desk.User) object {
	return object{
		"type": "admin", "id": u.ID, "name": u.Name, "email": u.Email,
		"away_mode_enabled": false, "away_mode_reassign": false, "has_inbox_seat": u.Role == desk.Staff, "team_ids": []int{},
	}
}

func number(id any) any {
	if n, err := strconv.ParseInt(desk.Text(id), 10, 64); err == nil {
		return n
	}
	return id
}
