package zendesk

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// maxMany is the most tickets that one call may update.
const maxMany = 100

// choices are the values of the fields that have only a few, in their order.
var choices = map[string][]string{
	desk.Status:   {"new", "open", "pending", "hold", "solved", "closed"},
	desk.Priority: {"low", "normal", "high", "urgent"},
	"type":        {"question", "incident", "problem", "task"},
}

// unserved are the members of an update that Zendesk acts on, and the model has no place for. It ignores those that it does not know.
var unserved = strings.Fields(`requester requester_id collaborators collaborator_ids additional_collaborators email_ccs email_cc_ids followers
	follower_ids organization_id brand_id macro_id macro_ids sharing_agreement_ids voice_comment`)

// A refusal is Zendesk's answer to an edit that it does not take. With no status, it names what is blocked.
type refusal struct {
	status  int
	message string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusUnprocessableEntity, fmt.Sprintf(format, args...)}
}

// edit reads an update. The edit has what could be read, even if it is refused.
func (c call) edit(id string, o object) (desk.Edit, *refusal) {
	edit := desk.Edit{Ticket: id, Set: desk.Fields{}, AddTags: newTags(o["additional_tags"]), RemoveTags: newTags(o["remove_tags"])}
	refused := cmp.Or(readComment(&edit, o["comment"]), c.readFields(edit.Set, o))
	v, exists := c.Ticket(id)
	switch {
	case !exists:
		return edit, &refusal{http.StatusNotFound, "Not found"}
	case v.Fields[desk.Status] == desk.Closed:
		return edit, invalid("Status: closed prevents ticket update")
	case desk.Text(o["safe_update"]) == "true" && desk.Time(o["updated_stamp"]).Before(v.Updated):
		return edit, &refusal{http.StatusConflict, "Safe Update prevented the update due to outdated ticket data."}
	}
	// An agent may send back the whole ticket as it got it.
	if i := slices.IndexFunc(unserved, func(name string) bool {
		return has(o, name) && (desk.Object(o[name]) != nil || desk.Objects(o[name]) != nil || !desk.Same(o[name], c.ticket(v)[name]))
	}); i >= 0 {
		return edit, &refusal{message: "an update of a ticket's " + unserved[i]}
	}
	if edit.Set[desk.Status] == desk.New && v.Fields[desk.Status] != desk.New { // no ticket goes back to new
		edit.Set[desk.Status] = desk.Open
	}
	return edit, refused
}

// newTags spells tags as Zendesk stores them.
func newTags(value any) (stored []string) {
	for _, tag := range tags(value) {
		stored = append(stored, strings.Join(strings.Fields(strings.ToLower(tag)), "_"))
	}
	return desk.List(stored)
}

func readComment(edit *desk.Edit, value any) *refusal {
	o := desk.Object(value)
	if body, ok := value.(string); ok {
		o = object{"body": body}
	}
	if o == nil {
		return nil
	}
	body := cmp.Or(desk.FromHTML(desk.Text(o["html_body"])), desk.Text(o["body"]), desk.Text(o["value"]))
	edit.Author = desk.Text(o["author_id"])
	if body = strings.TrimSpace(body); body == "" {
		return invalid("Comment: cannot be blank")
	}
	edit.Message = &desk.Message{Body: body, Public: desk.Text(o["public"]) != "false"}
	return nil
}

func (c call) readFields(set desk.Fields, o object) *refusal {
	for _, name := range slices.Concat(plainFields, []string{"assignee_id", "group_id"}) {
		if change, _ := change(name, o[name], nil); has(o, name) && (name != desk.Status || change.To != nil) {
			set[change.Field] = change.To
		}
	}
	if has(o, "tags") {
		set[desk.Tags] = newTags(o["tags"])
	}
	for _, key := range []string{"fields", "custom_fields"} {
		values := object{}
		maps.Copy(values, desk.Object(o[key]))
		for _, field := range desk.Objects(o[key]) {
			values[desk.Text(field["id"])] = field["value"]
		}
		for id, value := range values {
			set[desk.Custom+id] = customValue(value)
		}
	}
	if address := desk.Text(o["assignee_email"]); address != "" {
		if set[desk.Assignee] = c.staffWith(address); set[desk.Assignee] == "" {
			return invalid("Assignee: is not an agent")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		if value := set[name]; value != nil && !slices.Contains(choices[name], desk.Text(value)) {
			return invalid("%s: is not included in the list", name)
		}
	}
	return nil
}

// login is the address in the agent's credentials.
func (c call) login() string {
	name, _, _ := c.Request.BasicAuth()
	return strings.TrimSuffix(name, "/token")
}

func (c call) staffWith(address string) string {
	if found := c.Users(func(u desk.User) bool { return u.Role != desk.Customer && strings.EqualFold(u.Email, address) }); len(found) > 0 {
		return found[0].ID
	}
	if strings.EqualFold(address, c.login()) {
		return desk.Me
	}
	return ""
}

func (c call) save(edits []desk.Edit, refused *refusal, answer func([]desk.View) any) {
	switch {
	case refused == nil:
		if c.login() != "" && slices.ContainsFunc(edits, func(e desk.Edit) bool { return e.Set[desk.Assignee] != nil }) {
			c.ActsAs(c.staffWith(c.login()))
		}
		c.Write(edits, answer)
	case refused.status == 0:
		c.Block(refused.message)
	default:
		c.Reject(edits, refused.status, refused.message)
	}
}

func (c call) updateTicket() {
	o := desk.Object(c.Body["ticket"])
	if o == nil {
		c.Fail(http.StatusBadRequest, `The body must be JSON with a "ticket".`)
		return
	}
	edit, refused := c.edit(c.id, o)
	c.save([]desk.Edit{edit}, refused, func(views []desk.View) any {
		return object{"ticket": c.ticket(views[0]), "audit": audit(views[0], len(views[0].Events)-1)}
	})
}

// updateTickets takes one update for some ids, or a list of updates. Its job is done at once, and passes over the tickets that it cannot update.
func (c call) updateTickets() {
	updates := desk.Objects(c.Body["tickets"])
	if shared := desk.Object(c.Body["ticket"]); shared != nil {
		for _, id := range c.ids("ids") {
			update := maps.Clone(shared)
			update["id"], updates = id, append(updates, update)
		}
	}
	if len(updates) == 0 || len(updates) > maxMany {
		c.Fail(http.StatusBadRequest, `Give 1 to 100 tickets: as "tickets", or as ids with one "ticket".`)
		return
	}
	var edits []desk.Edit
	var results []object
	for i, update := range updates {
		edit, refused := c.edit(desk.Text(update["id"]), update)
		result := object{"index": i, "id": number(edit.Ticket), "action": "update", "success": true, "status": "Updated"}
		switch {
		case refused == nil:
			edits = append(edits, edit)
		case refused.status == 0:
			c.Block(refused.message)
			return
		default:
			c.Refused(edit, refused.message)
			result = object{"index": i, "id": number(edit.Ticket), "error": "TicketUpdateFailed", "details": refused.message, "success": false}
		}
		results = append(results, result)
	}
	answer := func([]desk.View) any {
		return c.Remember(func(id string) any {
			return object{"job_status": object{
				"id": id, "url": c.url("job_statuses/" + id), "status": "completed", "message": "Completed",
				"total": len(results), "progress": len(results), "results": results,
			}}
		})
	}
	if len(edits) == 0 {
		c.Answer(answer(nil))
		return
	}
	c.save(edits, nil, answer)
}

func (c call) showJob() {
	if job := c.Recall(c.id); job != nil {
		c.Answer(job)
	} else {
		c.Fail(http.StatusNotFound, "Not found")
	}
}

// editTags adds on PUT, replaces on POST and removes on DELETE.
func (c call) editTags() {
	given := c.Body["tags"]
	if given == nil && c.param("tags") == "" {
		c.Fail(http.StatusBadRequest, `The body must be JSON with "tags".`)
		return
	} else if given == nil {
		given = c.param("tags")
	}
	member := map[string]string{http.MethodPut: "additional_tags", http.MethodPost: "tags", http.MethodDelete: "remove_tags"}[c.Request.Method]
	edit, refused := c.edit(c.id, object{member: given, "safe_update": c.Body["safe_update"], "updated_stamp": c.Body["updated_stamp"]})
	c.save([]desk.Edit{edit}, refused, func(views []desk.View) any { return tagsOf(views[0]) })
}
