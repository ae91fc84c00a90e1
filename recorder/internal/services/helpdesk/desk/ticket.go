// Package desk is the one model of a help desk: its tickets, their turns, and what an agent sees and changes of them.
// A product adds only a [Face].
//
// Snapshots hold the JSON of [Ticket] and [User], so their names may be added to and never changed.
package desk

import (
	"slices"
	"time"
)

// A Role says on whose behalf someone writes.
type Role string

// The roles. Only what staff do is a person's action.
const (
	Customer Role = "customer"
	Staff    Role = "staff"
	Bot      Role = "bot"
)

// A User is a customer, one of the staff or a bot.
type User struct {
	ID      string    `json:"id"`
	Role    Role      `json:"role,omitempty"`
	Name    string    `json:"name,omitempty"`
	Email   string    `json:"email,omitempty"`
	Phone   string    `json:"phone,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Updated time.Time `json:"updated,omitzero"`
	// Signature is what the product puts beneath the user's replies.
	Signature string `json:"signature,omitempty"`
	// Fixed is what only the face knows and staff do not edit. Edited is the rest, which is served only from Updated on.
	Fixed  map[string]any `json:"fixed,omitempty"`
	Edited map[string]any `json:"edited,omitempty"`
}

// A Ticket is a conversation with all that is known to have happened to it.
type Ticket struct {
	ID        string    `json:"id"`
	Requester string    `json:"requester,omitempty"`
	Created   time.Time `json:"created,omitzero"`
	// Fields are as they stood at Updated.
	Fields  Fields    `json:"fields,omitempty"`
	Updated time.Time `json:"updated,omitzero"`
	// Solved is when it was last solved, for a history that has no changes.
	Solved time.Time `json:"solved,omitzero"`
	// Events are oldest first.
	Events []Event `json:"events,omitempty"`
	// Skip is why the ticket has no turns, whatever was said in it.
	Skip Reason `json:"skip,omitempty"`
	// Fixed is what only the face knows, and was so from the start.
	Fixed map[string]any `json:"fixed,omitempty"`
}

// An Event is one save of a ticket.
type Event struct {
	ID     string    `json:"id,omitempty"`
	At     time.Time `json:"at"`
	Author string    `json:"author,omitempty"`
	// By is worked out from the author if the reader leaves it empty. Triggers and timers are bots.
	By      Role     `json:"by,omitempty"`
	Channel string   `json:"channel,omitempty"`
	Message *Message `json:"message,omitempty"`
	// Audited says that Changes has all that the save changed.
	Audited bool     `json:"audited,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// A Message is a comment, as text. One that is not public is an internal note.
type Message struct {
	ID     string `json:"id,omitempty"`
	Body   string `json:"body"`
	Public bool   `json:"public,omitempty"`
	// Files are the names of its attachments.
	Files []string `json:"files,omitempty"`
}

// A Change sets one field. Those of a ticket's first event give its first values.
type Change struct {
	Field string `json:"field"`
	From  any    `json:"from,omitempty"`
	To    any    `json:"to,omitempty"`
	// Blind says that the former value is not known. Auto says that a trigger made it, within someone's save.
	Blind bool `json:"blind,omitempty"`
	Auto  bool `json:"auto,omitempty"`
}

// Fields hold values by the names below. Ids are strings, [Tags] is a list, and nil is no value.
type Fields map[string]any

// The fields that mean the same in every product. A custom field's name is [Custom] and its id. A face may add others.
const (
	Subject    = "subject"
	Status     = "status"
	Tags       = "tags"
	Assignee   = "assignee"
	Group      = "group"
	Priority   = "priority"
	ExternalID = "external_id"
	Custom     = "custom_fields."
)

// The statuses that the model knows. New counts as open, and closed as solved. A face may use others.
const (
	New    = "new"
	Open   = "open"
	Solved = "solved"
	Closed = "closed"
)

func (e Event) isPublic(by Role) bool { return e.By == by && e.Message != nil && e.Message.Public }

// hidesTags reports whether a save changed tags, and the history does not say how.
func (e Event) hidesTags() bool {
	return !e.Audited && slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Field == Tags && c.Blind })
}
