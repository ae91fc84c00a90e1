package zendesk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// The system's user, who runs the timers.
const systemUser = "-1"

// channelOf reads a via, which ticket events give as a name.
func channelOf(via any) string {
	return strings.ReplaceAll(strings.ToLower(cmp.Or(desk.Text(desk.Object(via)["channel"]), desk.Text(via))), " ", "_")
}

// isAutomatic reports whether a via is that of a trigger, a timer, a merge or a bot. A macro is a person's.
func isAutomatic(via any) bool {
	channel, rel := channelOf(via), desk.Text(desk.Object(desk.Object(via)["source"])["rel"])
	return rel != "macro" && (slices.Contains([]string{"rule", "system", "merge", "trigger", "automation", "ai_agent"}, channel) ||
		slices.Contains([]string{"trigger", "automation", "merge"}, rel) || strings.HasPrefix(channel, "answer_bot"))
}

func (r *reader) newEvent(id, at, author, via any) (desk.Event, error) {
	e := desk.Event{ID: desk.Text(id), At: desk.Time(at), Author: desk.Text(author), Channel: channelOf(via)}
	if e.Author == systemUser {
		e.Author = ""
	}
	if isAutomatic(via) {
		e.By = desk.Bot
	}
	if e.At.IsZero() {
		return e, usererr.New("a comment or audit is dated %.40q, which is no time", desk.Text(at)).Fix("Give it a created_at as the API does")
	}
	return e, nil
}

func message(o object) *desk.Message {
	body := cmp.Or(desk.Text(o["body"]), strings.ReplaceAll(desk.Text(o["plain_body"]), "&nbsp;", " "))
	// Only the HTML shows where a quotation or a signature starts.
	if html := desk.Text(o["html_body"]); body == "" || strings.Contains(html, "<blockquote") || strings.Contains(html, `signature"`) {
		body = desk.FromHTML(html)
	} else if desk.IsHTML(body) {
		body = desk.FromHTML(body)
	}
	m := &desk.Message{ID: desk.Text(o["id"]), Body: strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")), Public: true}
	for _, key := range []string{"public", "is_public", "comment_public"} {
		m.Public = m.Public && desk.Text(o[key]) != "false"
	}
	for _, file := range desk.Objects(o["attachments"]) {
		m.Files = append(m.Files, desk.Text(file["file_name"]))
	}
	return m
}

func (r *reader) comments(list any) (events []desk.Event, err error) {
	if reply := desk.Object(list); reply != nil {
		list = reply["comments"]
	}
	for _, o := range desk.Objects(list) {
		if author := desk.Object(o["author"]); author != nil {
			_ = r.readUser(author) // one with no id is nobody
		}
		e, err := r.newEvent(o["audit_id"], o["created_at"], id(o, "author"), o["via"])
		if err != nil {
			return nil, err
		}
		e.Message = message(o)
		events = append(events, e)
	}
	return events, nil
}

func (r *reader) readAudit(o object) error {
	e, err := r.newEvent(o["id"], o["created_at"], o["author_id"], o["via"])
	if err != nil {
		return err
	}
	var others []desk.Event
	for _, child := range desk.Objects(o["events"]) {
		switch child["type"] {
		case "Comment", "VoiceComment", "FacebookComment":
			others = r.addComment(&e, child, others)
		case "Create", "Change":
			if c, ok := change(desk.Text(child["field_name"]), child["value"], child["previous_value"]); ok {
				c.Auto, c.Blind = isAutomatic(child["via"]), child["type"] == "Change" && !has(child, "previous_value")
				e.Changes = append(e.Changes, c)
			}
		}
	}
	return r.addAudit(o, e, others)
}

// addComment gives a save its comment. One that a trigger added becomes an event of its own.
func (r *reader) addComment(e *desk.Event, child object, others []desk.Event) []desk.Event {
	own := desk.Event{At: e.At, Author: cmp.Or(desk.Text(child["author_id"]), e.Author), By: e.By, Channel: e.Channel, Message: message(child)}
	if isAutomatic(child["via"]) {
		own.By = desk.Bot
	}
	if own.Author == systemUser {
		own.Author = ""
	}
	if e.Message != nil || own.By != e.By {
		own.Audited = true
		return append(others, own)
	}
	e.Author, e.Message = own.Author, own.Message // an integration saves in the name of the comment's author
	return others
}

func (r *reader) addAudit(o object, e desk.Event, others []desk.Event) error {
	ticket := cmp.Or(desk.Text(o["ticket_id"]), r.latest)
	if ticket == "" {
		return usererr.New("an audit has no ticket_id").Fix("Save it as the API gives it")
	}
	e.Audited = true
	t := r.Ticket(ticket)
	t.Events = append(append(t.Events, e), others...)
	return nil
}

// change reads one field's change. It reports false for a field that the model does not have.
func change(name string, to, from any) (desk.Change, bool) {
	switch {
	case name == "tags":
		return desk.Change{Field: desk.Tags, From: tags(from), To: tags(to)}, true
	case name == "assignee_id", name == "group_id":
		return desk.Change{Field: strings.TrimSuffix(name, "_id"), From: scalar(from), To: scalar(to)}, true
	case slices.Contains(plainFields, name):
		return desk.Change{Field: name, From: scalar(from), To: scalar(to)}, true
	case name != "" && strings.Trim(name, "0123456789") == "":
		return desk.Change{Field: desk.Custom + name, From: customValue(from), To: customValue(to)}, true
	}
	return desk.Change{}, false
}

// readTicketEvent reads an audit as the incremental export gives it: each new value under its field's name.
func (r *reader) readTicketEvent(o object) error {
	at := o["created_at"]
	if at == nil {
		at = o["timestamp"]
	}
	e, err := r.newEvent(o["id"], at, o["updater_id"], o["via"])
	if err != nil {
		return err
	}
	var others []desk.Event
	for _, child := range desk.Objects(o["child_events"]) {
		kind := cmp.Or(desk.Text(child["event_type"]), desk.Text(child["type"]))
		if has(child, "body", "html_body", "plain_body") && strings.HasSuffix(kind, "Comment") {
			others = r.addComment(&e, child, others)
		} else if kind == "Create" || kind == "Change" {
			e.Changes = append(e.Changes, r.childChanges(child, kind == "Create", e.ID)...)
		}
	}
	return r.addAudit(o, e, others)
}

func (r *reader) childChanges(child object, creates bool, event string) (changes []desk.Change) {
	values := maps.Clone(child)
	delete(values, "type")
	maps.Copy(values, desk.Object(child["custom_ticket_fields"]))
	if name := desk.Text(child["field_name"]); name != "" {
		values = object{name: child["value"]}
	} else if kind := desk.Text(child["type"]); kind != "Create" && kind != "Change" && has(child, "type") {
		values["type"] = child["type"]
	}
	if has(child, "added_tags", "removed_tags") {
		added, removed := tags(child["added_tags"]), tags(child["removed_tags"])
		after := desk.List(append(desk.Without(tags(child["tags"]), removed), added...))
		changes = append(changes, desk.Change{Field: desk.Tags, From: desk.List(append(desk.Without(after, added), removed...)), To: after})
		r.deltas[event] = r.deltas[event] || !has(child, "tags")
		delete(values, "tags")
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		from := child["previous_value"]
		if byField := desk.Object(from); byField != nil {
			from = byField[name]
		}
		if c, ok := change(name, values[name], from); ok {
			c.Blind = !creates && !has(child, "previous_value")
			changes = append(changes, c)
		}
	}
	for i := range changes {
		changes[i].Auto = isAutomatic(child["via"])
	}
	return changes
}
