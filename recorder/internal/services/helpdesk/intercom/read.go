package intercom

import (
	"cmp"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

type object = map[string]any

type reader struct {
	history *desk.History
	threads map[string]*thread
	// listed has the users of whom there is a record, which says more than a part does of its author.
	listed map[string]bool
}

// NewReader implements [desk.Face].
func (Face) NewReader(h *desk.History) desk.Reader {
	return &reader{history: h, threads: map[string]*thread{}, listed: map[string]bool{}}
}

// Read takes an object, or a reply that lists some. It passes over types that say nothing of conversations, such as companies.
func (r *reader) Read(file string, o object) error {
	kind, id := desk.Text(o["type"]), desk.Text(o["id"])
	switch {
	case kind == "error.list":
		return usererr.New("it is an error that Intercom answered with").Fix("Remove it, and get what it stands for again")
	case id == "" && (kind == "conversation" || kind == "contact" || kind == "admin" || kind == "tag"):
		return usererr.New("the %s has no id", kind).Fix("Save Intercom's replies as they are")
	case id == "":
		return r.readList(file, o)
	case kind == "conversation", kind == "" && o["conversation_parts"] != nil:
		return r.readConversation(id, o)
	case kind == "contact":
		r.readContact(id, o)
	case kind == "admin": // it has no date, and must be there to be assigned to before it first writes
		r.history.User(r.readAuthor(o)).Created = time.Unix(1, 0).UTC()
	case kind == "tag":
		r.history.TagNames[id] = cmp.Or(desk.Text(o["name"]), id)
	}
	return nil
}

func (r *reader) readList(file string, list object) error {
	for _, key := range []string{"conversations", "data", "admins", "tags"} {
		for _, item := range desk.Objects(list[key]) {
			if err := r.Read(file, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) readContact(id string, o object) {
	u, updated := r.history.User(id), desk.Time(o["updated_at"])
	if r.listed[id] && updated.Before(u.Updated) {
		return
	}
	r.listed[id] = true
	u.Role, u.Name, u.Email, u.Phone = desk.Customer, desk.Text(o["name"]), desk.Text(o["email"]), desk.Text(o["phone"])
	u.Created, u.Updated = desk.Time(o["created_at"]), updated
	u.Fixed, u.Edited = pick(o, "external_id", "workspace_id", "role", "signed_up_at", "browser_language", "language_override"), nil
	if attributes := desk.Object(o["custom_attributes"]); len(attributes) > 0 {
		u.Edited = object{"custom_attributes": attributes}
	}
}

// readAuthor notes a user, and returns the id.
func (r *reader) readAuthor(o object) string {
	id := desk.Text(o["id"])
	if id == "" || r.listed[id] {
		return id
	}
	u := r.history.User(id)
	u.Name, u.Email = cmp.Or(u.Name, desk.Text(o["name"])), cmp.Or(u.Email, desk.Text(o["email"]))
	switch kind := desk.Text(o["type"]); {
	case kind == "user", kind == "lead", kind == "contact":
		u.Role = desk.Customer
	case kind != "admin", strings.HasPrefix(u.Email, "operator+") && strings.HasSuffix(u.Email, "@intercom.io"): // Fin is among the admins
		u.Role = desk.Bot
	default:
		u.Role = cmp.Or(u.Role, desk.Staff)
	}
	return id
}

// readConversation keeps the parts of every copy, as each has only the newest 500, and the rest of the latest.
func (r *reader) readConversation(id string, o object) error {
	created := desk.Time(o["created_at"])
	if created.IsZero() {
		return usererr.New("conversation %.40s has no created_at", id).Fix("Save Intercom's replies as they are")
	}
	th := r.threads[id]
	if th == nil {
		th = &thread{Ticket: r.history.Ticket(id), seen: map[string]bool{}}
		r.threads[id] = th
	}
	if updated := cmp.Or(desk.Time(o["updated_at"]), created); !updated.Before(th.Updated) {
		th.Created, th.Updated = created, updated
		r.readState(th, o)
	}
	th.whole = th.whole || o["conversation_parts"] != nil
	for _, p := range members(o, "conversation_parts") {
		key := desk.Text(p["id"])
		if key != "" && th.seen[key] {
			continue
		}
		e := r.event(p, desk.Time(p["created_at"]))
		if e.At.IsZero() {
			return usererr.New("a part of conversation %.40s has no created_at", id).Fix("Save Intercom's replies as they are")
		}
		th.seen[key], th.parts = true, append(th.parts, r.part(e, p))
	}
	return nil
}

// members gives a list that is nested twice, as in tags.tags, or once.
func members(o object, key string) []object {
	if inner := desk.Object(o[key]); inner != nil {
		return desk.Objects(inner[key])
	}
	return desk.Objects(o[key])
}

func (r *reader) readState(th *thread, o object) {
	source := desk.Object(o["source"])
	th.opening = r.event(source, th.Created)
	th.opening.Message, th.opening.Channel = message(source, true), desk.Text(source["type"])
	if how := desk.Text(source["delivered_as"]); how == "automated" || how == "campaigns_initiated" || how == "operator_initiated" {
		if u := r.history.Users[th.opening.Author]; u == nil || u.Role != desk.Customer {
			th.opening.By = desk.Bot
		}
	}
	if u := r.history.Users[th.opening.Author]; u != nil && u.Role == desk.Customer {
		th.Requester = u.ID
	} else if contacts := members(o, "contacts"); len(contacts) > 0 {
		th.Requester = desk.Text(contacts[0]["id"])
	}
	th.Fixed = pick(source, "delivered_as", "url")
	th.Fixed["channel"] = cmp.Or(th.opening.Channel, "conversation")
	th.Fields = desk.Fields{
		desk.Subject: plain(source["subject"]), desk.Status: cmp.Or(statuses[desk.Text(o["state"])], desk.Open), title: orNil(plain(o["title"])),
		desk.Assignee: assignee(o["admin_assignee_id"]), desk.Group: assignee(o["team_assignee_id"]),
	}
	if _, ok := o["team_assignee_id"].(string); ok {
		th.Fixed[teamAsText] = true
	}
	if o["priority"] == "priority" {
		th.Fields[desk.Priority] = "priority"
	}
	for name, value := range desk.Object(o["custom_attributes"]) {
		switch {
		case name == language:
			th.Fixed[language] = value
		case !intercomsOwn().MatchString(name):
			th.Fields[desk.Custom+name] = value
		}
	}
	r.readTags(th, members(o, "tags"))
}

func (r *reader) readTags(th *thread, tags []object) {
	var names []string
	th.tagged = nil
	for _, tag := range tags {
		id := desk.Text(tag["id"])
		name := cmp.Or(desk.Text(tag["name"]), id)
		if id != "" {
			r.history.TagNames[id] = cmp.Or(r.history.TagNames[id], name)
		}
		by := desk.Event{At: desk.Time(tag["applied_at"]), Author: r.readAuthor(desk.Object(tag["applied_by"])), Audited: true}
		names, th.tagged = append(names, name), append(th.tagged, part{Event: by, set: desk.Fields{}, added: []string{name}})
	}
	th.Fields[desk.Tags] = desk.List(names)
}

func (r *reader) event(o object, at time.Time) desk.Event {
	author := desk.Object(o["author"])
	e := desk.Event{ID: desk.Text(o["id"]), At: at, Author: r.readAuthor(author), Audited: true}
	if author["from_ai_agent"] == true {
		e.By = desk.Bot
	}
	return e
}

// Finish implements [desk.Reader].
func (r *reader) Finish() error {
	for _, th := range r.threads {
		th.finish()
	}
	return nil
}

func message(o object, public bool) *desk.Message {
	m := &desk.Message{ID: desk.Text(o["id"]), Body: plain(o["body"]), Public: public}
	for _, file := range desk.Objects(o["attachments"]) {
		m.Files = append(m.Files, desk.Text(file["name"]))
	}
	if m.Body == "" && m.Files == nil && !strings.Contains(desk.Text(o["body"]), "<img") {
		return nil
	}
	return m
}

// plain gives the text of a body, which is HTML unless it was got with display_as=plaintext.
func plain(value any) string {
	body := desk.Text(value)
	if desk.IsHTML(body) || strings.HasPrefix(body, "<img") {
		return desk.FromHTML(body)
	}
	return strings.TrimSpace(body)
}

// assignee gives an admin's or a team's id. Zero is nobody.
func assignee(id any) any {
	if desk.Text(id) == "0" {
		return nil
	}
	return orNil(desk.Text(id))
}

func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func pick(o object, keys ...string) object {
	picked := object{}
	for _, key := range keys {
		if o[key] != nil {
			picked[key] = o[key]
		}
	}
	return picked
}
