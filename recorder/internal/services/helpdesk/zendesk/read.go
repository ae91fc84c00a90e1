package zendesk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// An object is one of JSON.
type object = map[string]any

// A reader takes the export's lines, the API's replies and the bare items of those.
type reader struct {
	*desk.History
	// loose are the lists of comments that name no ticket. openers has, for each ticket, what its first comment looks like.
	loose   []looseComments
	openers map[string][]string
	// file is being read, and latest is its last ticket, if that stood alone.
	file, latest string
	// deltas are the changes of tags that give only what was added and removed.
	deltas    map[string]bool
	suspended map[string]bool
}

// NewReader implements [desk.Face].
func (Face) NewReader(h *desk.History) desk.Reader {
	return &reader{History: h, openers: map[string][]string{}, deltas: map[string]bool{}, suspended: map[string]bool{}}
}

// otherLists are in replies that may be saved beside the tickets, and say nothing of a turn.
var otherLists = strings.Fields(`groups group organizations organization ticket_fields ticket_field user_fields ticket_forms brands macros tags
	ticket_metric_events satisfaction_ratings custom_statuses triggers`)

func (r *reader) Read(file string, o object) error {
	if file != r.file {
		r.file, r.latest = file, ""
	}
	if o["id"] != nil && desk.Object(o["ticket"]) == nil {
		return r.readItem(o)
	}
	known := slices.ContainsFunc(otherLists, func(key string) bool { return o[key] != nil })
	for _, list := range []struct {
		keys string
		read func(object) error
	}{
		{"user users", r.readUser}, {"ticket tickets", r.readTicket}, {"results", r.readItem},
		{"audit audits", r.readAudit}, {"ticket_events", r.readTicketEvent}, {"ticket_metric ticket_metrics metric_sets", r.readMetrics},
	} {
		for key := range strings.FieldsSeq(list.keys) {
			known = known || o[key] != nil
			for _, item := range items(o[key]) {
				if err := list.read(item); err != nil {
					return err
				}
			}
		}
	}
	if o["tickets"] != nil || o["results"] != nil {
		r.latest = ""
	}
	switch {
	case o["comments"] != nil:
		return r.readComments(o)
	case known:
		return nil
	case o["error"] != nil || o["errors"] != nil:
		return usererr.New("it is an error that Zendesk answered with").Fix("Fetch it again, or remove it")
	}
	return errUnknown
}

var errUnknown = usererr.New("it is no ticket, comment, audit or user of Zendesk's").Fix("Check helpdesk.kind, and keep other files elsewhere")

// items gives the objects of a list, or the one object.
func items(value any) []object {
	if one := desk.Object(value); one != nil {
		return []object{one}
	}
	return desk.Objects(value)
}

func has(o object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := o[key]; return ok })
}

// readItem knows a bare object by its keys.
func (r *reader) readItem(o object) error {
	switch {
	case o["type"] == "conversation":
	case has(o, "child_events"):
		return r.readTicketEvent(o)
	case has(o, "events"):
		return r.readAudit(o)
	case has(o, "subject", "requester_id", "requester", "comments", "assignee_id", "submitter_id"):
		return r.readTicket(o)
	case has(o, "author_id", "public") && has(o, "body", "html_body", "plain_body"):
		return r.readComments(object{"ticket_id": o["ticket_id"], "comments": []any{o}})
	case has(o, "role", "email"):
		return r.readUser(o)
	case has(o, "solved_at") && has(o, "ticket_id"):
		return r.readMetrics(o)
	case has(o, "name", "title"): // an organization, a group or a field
		return nil
	}
	return errUnknown
}

// id reads a reference, which the export gives as the whole object.
func id(o object, name string) string {
	return cmp.Or(desk.Text(o[name+"_id"]), desk.Text(desk.Object(o[name])["id"]))
}

func (r *reader) readTicket(o object) error {
	if desk.Text(o["id"]) == "" {
		return usererr.New("a ticket has no id").Fix("Export it again")
	}
	t := r.Ticket(desk.Text(o["id"]))
	r.latest = t.ID
	for _, user := range slices.Concat(items(o["requester"]), items(o["submitter"]), items(o["assignee"]), items(o["collaborator"]), items(o["users"])) {
		_ = r.readUser(user) // one with no id is nobody
	}
	for _, copied := range slices.Concat(desk.List(o["email_cc_ids"]), desk.List(o["collaborator_ids"])) {
		if u := r.User(copied); u.Role == "" && !slices.Contains(desk.List(o["follower_ids"]), copied) && copied != id(o, "assignee") {
			u.Role = desk.Customer
		}
	}
	if updated := desk.Time(o["updated_at"]); !updated.Before(t.Updated) {
		t.Updated, t.Created, t.Requester = updated, desk.Time(o["created_at"]), id(o, "requester")
		t.Fields, t.Fixed = ticketFields(o), fixedFields(o)
		r.noteOpener(t, desk.Text(o["description"]))
	}
	for _, metrics := range slices.Concat(items(o["metric_set"]), items(o["dates"])) {
		r.noteSolved(t, metrics)
	}
	for _, audit := range desk.Objects(o["audits"]) {
		audit["ticket_id"] = t.ID
		if err := r.readAudit(audit); err != nil {
			return err
		}
	}
	events, err := r.comments(o["comments"])
	t.Events = append(t.Events, events...)
	return err
}

// plainFields have the same name in the API and in the model.
var plainFields = []string{
	desk.Subject, desk.Status, desk.Priority, "type", "due_at", "problem_id", "custom_status_id", "ticket_form_id", "external_id",
}

func ticketFields(o object) desk.Fields {
	fields := desk.Fields{desk.Tags: tags(o["tags"]), desk.Assignee: scalar(id(o, "assignee")), desk.Group: scalar(id(o, "group"))}
	for _, name := range plainFields {
		if value := scalar(o[name]); value != nil {
			fields[name] = value
		}
	}
	for _, field := range slices.Concat(desk.Objects(o["fields"]), desk.Objects(o["custom_fields"])) {
		fields[desk.Custom+desk.Text(field["id"])] = customValue(field["value"])
	}
	return fields
}

func fixedFields(o object) object {
	fixed := object{}
	for _, name := range []string{"submitter", "organization", "brand"} {
		if value := id(o, name); value != "" {
			fixed[name+"_id"] = value
		}
	}
	if recipient := desk.Text(o["recipient"]); recipient != "" {
		fixed["recipient"] = recipient
	}
	if channel := channelOf(o["via"]); channel != "" {
		fixed["channel"] = channel
	}
	return fixed
}

// scalar gives text, or nil for none.
func scalar(value any) any {
	if text := desk.Text(value); text != "" {
		return text
	}
	return nil
}

func customValue(value any) any {
	switch value.(type) {
	case bool:
		return value
	case []any:
		return desk.List(value)
	}
	return scalar(value)
}

// tags reads a list, or words in one string.
func tags(value any) []string {
	if words, ok := value.(string); ok {
		return desk.List(strings.Fields(strings.ReplaceAll(words, ",", " ")))
	}
	return desk.List(value)
}

func (r *reader) readMetrics(o object) error {
	if ticket := desk.Text(o["ticket_id"]); ticket != "" {
		r.noteSolved(r.Ticket(ticket), o)
	}
	return nil
}

func (*reader) noteSolved(t *desk.Ticket, metrics object) {
	if solved := desk.Time(metrics["solved_at"]); solved.After(t.Solved) {
		t.Solved = solved
	}
}

var roles = map[string]desk.Role{"end-user": desk.Customer, "end_user": desk.Customer, "agent": desk.Staff, "admin": desk.Staff, "bot": desk.Bot}

// readUser keeps the newest record, and from an older one only what that lacks.
func (r *reader) readUser(o object) error {
	if desk.Text(o["id"]) == "" {
		return usererr.New("a user has no id").Fix("Export it again")
	}
	known := r.User(desk.Text(o["id"]))
	u := desk.User{
		ID: known.ID, Role: roles[strings.ToLower(desk.Text(o["role"]))],
		Name: desk.Text(o["name"]), Email: desk.Text(o["email"]), Phone: desk.Text(o["phone"]), Signature: desk.Text(o["signature"]),
		Created: desk.Time(o["created_at"]), Updated: desk.Time(o["updated_at"]),
		Fixed:  pick(o, "external_id", "locale", "locale_id", "time_zone", "iana_time_zone", "organization_id", "role"),
		Edited: pick(o, "tags", "user_fields", "details", "notes", "suspended"),
	}
	other := *known
	if u.Updated.Before(other.Updated) {
		u, other = other, u
	}
	u.Role, u.Name, u.Email = cmp.Or(u.Role, other.Role), cmp.Or(u.Name, other.Name), cmp.Or(u.Email, other.Email)
	u.Phone, u.Signature, u.Created = cmp.Or(u.Phone, other.Phone), cmp.Or(u.Signature, other.Signature), cmp.Or(u.Created, other.Created)
	*known, r.suspended[u.ID] = u, u.Edited["suspended"] == true
	return nil
}

// pick keeps those of some members that hold anything.
func pick(o object, keys ...string) (picked object) {
	for _, key := range keys {
		filled := !desk.Same(o[key], nil)
		for _, member := range desk.Object(o[key]) {
			filled = filled || !desk.Same(member, nil)
		}
		if filled && picked == nil {
			picked = object{}
		}
		if filled {
			picked[key] = o[key]
		}
	}
	return picked
}
