package zendesk

import (
	"cmp"
	"encoding/json"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// number gives an id as the API does.
func number(id any) any {
	if text := desk.Text(id); isNumber(text) && text[0] != '0' {
		return json.Number(text)
	}
	return scalar(id)
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func list(value any) []string { return append([]string{}, desk.List(value)...) }

func tagsOf(v desk.View) object { return object{"tags": list(v.Fields[desk.Tags])} }

func via(channel string) object {
	source := object{"from": object{}, "to": object{}, "rel": nil}
	if channel == "rule" {
		source["rel"] = "trigger"
	}
	return object{"channel": cmp.Or(channel, "web"), "source": source}
}

func (c call) ticket(v desk.View) object {
	c.Shows(v)
	custom, description, public := []object{}, "", false
	for _, field := range slices.SortedFunc(maps.Keys(v.Fields), desk.CompareIDs) {
		if id, ok := strings.CutPrefix(field, desk.Custom); ok {
			custom = append(custom, object{"id": number(id), "value": v.Fields[field]})
		}
	}
	for _, e := range v.Messages() {
		description, public = cmp.Or(description, e.Message.Body), public || e.Message.Public
	}
	arrived := via(desk.Text(v.Fixed["channel"]))
	if requester, ok := c.User(v.Requester); ok && arrived["channel"] == "email" {
		desk.Object(arrived["source"])["from"] = object{"address": requester.Email, "name": requester.Name}
	}
	o := object{
		"id": number(v.ID), "url": c.url("tickets/" + v.ID), "via": arrived, "created_at": stamp(v.Created), "updated_at": stamp(v.Updated),
		"raw_subject": v.Fields[desk.Subject], "description": description, "is_public": public, "recipient": v.Fixed["recipient"],
		"requester_id": number(v.Requester), "submitter_id": number(cmp.Or(desk.Text(v.Fixed["submitter_id"]), v.Requester)),
		"assignee_id": number(v.Fields[desk.Assignee]), "group_id": number(v.Fields[desk.Group]),
		"organization_id": number(v.Fixed["organization_id"]), "brand_id": number(v.Fixed["brand_id"]),
		"tags": list(v.Fields[desk.Tags]), "custom_fields": custom, "fields": custom,
		"forum_topic_id": nil, "satisfaction_rating": nil, "satisfaction_probability": nil,
		"has_incidents": false, "allow_channelback": false, "allow_attachments": true,
	}
	for _, name := range []string{"collaborator_ids", "follower_ids", "email_cc_ids", "sharing_agreement_ids", "followup_ids"} {
		o[name] = []any{}
	}
	for _, name := range plainFields {
		if o[name] = v.Fields[name]; strings.HasSuffix(name, "_id") && name != "external_id" {
			o[name] = number(v.Fields[name])
		}
	}
	return o
}

// eventID makes one up, from the ticket's id and the event's place, where the history has none.
func eventID(id string, v desk.View, place int) any {
	return number(cmp.Or(id, v.ID+strconv.Itoa(10_000+place)))
}

func author(e desk.Event) any { return cmp.Or(number(e.Author), any(json.Number(systemUser))) }

func comment(v desk.View, place int) object {
	e, files := v.Events[place], []object{}
	for _, name := range e.Message.Files {
		files = append(files, object{"file_name": name})
	}
	return object{
		"id": eventID(e.Message.ID, v, place), "type": "Comment", "author_id": author(e), "public": e.Message.Public,
		"body": e.Message.Body, "plain_body": e.Message.Body, "attachments": files, "audit_id": eventID(e.ID, v, place),
		"html_body": `<div class="zd-comment" dir="auto">` + strings.ReplaceAll(html.EscapeString(e.Message.Body), "\n", "<br>") + "</div>",
		"via":       via(e.Channel), "created_at": stamp(e.At), "metadata": object{"system": object{}, "custom": object{}},
	}
}

func audit(v desk.View, place int) object {
	e, events := v.Events[place], []object{}
	if e.Message != nil {
		events = append(events, comment(v, place))
	}
	for i, change := range e.Changes {
		name := strings.TrimPrefix(change.Field, desk.Custom)
		if name == desk.Assignee || name == desk.Group {
			name += "_id"
		}
		event := object{"id": eventID("", v, 100*(place+100)+i), "type": "Create", "field_name": name, "value": auditValue(name, change.To)}
		if place > 0 {
			event["type"], event["previous_value"] = "Change", auditValue(name, change.From)
		}
		if change.Auto {
			event["via"] = via("rule")
		}
		events = append(events, event)
	}
	return object{
		"id": eventID(e.ID, v, place), "ticket_id": number(v.ID), "created_at": stamp(e.At), "author_id": author(e),
		"via": via(e.Channel), "metadata": object{"system": object{}, "custom": object{}}, "events": events,
	}
}

func auditValue(name string, value any) any {
	switch {
	case name == desk.Tags:
		return list(value)
	case value == true:
		return "1"
	case value == false:
		return "0"
	}
	return value
}

func roleOf(u desk.User) string {
	if u.Role == desk.Customer {
		return cmp.Or(desk.Text(u.Fixed["role"]), "end-user")
	}
	return cmp.Or(desk.Text(u.Fixed["role"]), "agent")
}

func (c call) user(u desk.User) object {
	c.ShowsUser(u)
	o := object{
		"id": number(u.ID), "url": c.url("users/" + u.ID), "name": u.Name, "email": scalar(u.Email), "phone": scalar(u.Phone),
		"created_at": stamp(u.Created), "updated_at": stamp(u.Updated), "role": roleOf(u), "active": true, "verified": true, "suspended": false,
		"tags": []any{}, "user_fields": object{}, "details": nil, "notes": nil, "photo": nil, "alias": nil, "signature": scalar(u.Signature),
		"external_id": nil, "organization_id": nil, "locale": nil, "locale_id": nil, "time_zone": nil, "iana_time_zone": nil,
	}
	maps.Copy(o, u.Fixed)
	maps.Copy(o, u.Edited)
	return o
}
