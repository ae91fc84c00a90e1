package intercom

import (
	"net/http"
	"path"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// newEdit takes any admin's id, as the agent's own admin is in no history.
func (c call) newEdit() desk.Edit {
	return desk.Edit{Ticket: c.ids[0], Author: desk.Text(c.Body["admin_id"]), Set: desk.Fields{}}
}

func (c call) save(edit desk.Edit, refused *refusal, answer func(desk.View) object) {
	switch _, exists := c.Ticket(edit.Ticket); {
	case refused != nil && refused.status == 0:
		c.Block(refused.message)
	case !exists:
		c.Reject([]desk.Edit{edit}, http.StatusNotFound, "Resource Not Found")
	case refused != nil:
		c.Reject([]desk.Edit{edit}, refused.status, refused.message)
	default:
		c.Write([]desk.Edit{edit}, func(views []desk.View) any { return answer(views[0]) })
	}
}

// addPart replies, notes, closes, snoozes, opens or assigns. The customer gets the body of all but a note.
func (c call) addPart() {
	edit, kind := c.newEdit(), desk.Text(c.Body["message_type"])
	if edit.Message = message(c.Body, kind != "note"); edit.Message != nil {
		for _, url := range desk.List(c.Body["attachment_urls"]) {
			edit.Message.Files = append(edit.Message.Files, path.Base(url))
		}
	}
	c.save(edit, c.readPart(kind, edit), func(v desk.View) object {
		o := c.withParts(v)
		if until := desk.Time(c.Body["snoozed_until"]); kind == snoozed {
			o["snoozed_until"] = until.Unix()
		}
		return o
	})
}

func (c call) readPart(kind string, edit desk.Edit) *refusal {
	switch {
	case c.Body == nil:
		return &refusal{message: "a reply that is not JSON"}
	case c.Body["type"] == "user":
		return &refusal{message: "a reply in the name of a contact"}
	case kind == "quick_reply":
		return &refusal{message: "a quick reply"}
	case kind == "close":
		edit.Set[desk.Status] = desk.Solved
	case kind == "open":
		edit.Set[desk.Status] = desk.Open
	case kind == snoozed && desk.Time(c.Body["snoozed_until"]).IsZero():
		return invalid("snoozed_until is required")
	case kind == snoozed:
		edit.Set[desk.Status] = snoozed
	case kind == "assignment" && desk.Text(c.Body["assignee_id"]) == "":
		return invalid("assignee_id is required")
	case kind == "assignment" && c.Body["type"] == "team":
		edit.Set[desk.Group], edit.Set[desk.Assignee] = assignee(c.Body["assignee_id"]), nil
	case kind == "assignment":
		edit.Set[desk.Assignee] = assignee(c.Body["assignee_id"])
	case kind != "comment" && kind != "note":
		return invalid("message_type is not valid")
	case edit.Message == nil:
		return invalid("Body is required")
	}
	return needsAdmin(edit)
}

func needsAdmin(edit desk.Edit) *refusal {
	if edit.Author == "" {
		return invalid("admin_id is required")
	}
	return nil
}

func (c call) editTag(id string) {
	edit, name := c.newEdit(), c.TagNames()[id]
	refused := needsAdmin(edit)
	switch {
	case name == "":
		refused = &refusal{http.StatusNotFound, "Tag not found"}
	case c.Request.Method == http.MethodDelete:
		edit.RemoveTags = []string{name}
	default:
		edit.AddTags = []string{name}
	}
	c.save(edit, refused, func(v desk.View) object { return c.appliedTag(v, name) })
}

// update sets attributes and the title. To mark a conversation as read is no action.
func (c call) update() {
	edit := c.newEdit()
	for name, value := range desk.Object(c.Body["custom_attributes"]) {
		edit.Set[desk.Custom+name] = value
	}
	if has(c.Body, title) {
		edit.Set[title] = orNil(desk.Text(c.Body[title]))
	}
	switch {
	case has(c.Body, "company_id"):
		c.Block("an update of a conversation's company_id")
	case len(edit.Set) == 0:
		c.showConversation()
	default:
		c.save(edit, nil, c.withParts)
	}
}
