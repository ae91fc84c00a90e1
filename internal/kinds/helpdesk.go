package kinds

import "strings"

// The kinds of what is done to a ticket in a help desk, and that of passing a case to a person.
const (
	TicketReply  = "ticket.reply"
	TicketNote   = "ticket.note"
	TicketUpdate = "ticket.update"
	Escalate     = "escalate"
)

func init() {
	ticket := func(v Values) string { return "ticket " + v.Field("ticket") }
	Register("helpdesk", Kind{
		Name: TicketReply, Key: []string{"ticket"}, Fields: []string{"ticket", "body", "language"},
		Reply: true, Prose: []string{"body"},
		Noun: "reply", Verb: Verb{"reply", "replied"}, Title: Verb{"reply", "Replied"},
		Object: func(v Values) string { return "on " + ticket(v) },
		Idioms: map[[2]string]string{
			{"wrong_target", "ticket"}:     "Replied on a different ticket",
			{"wrong_language", "language"}: "Replied in a different language",
		},
	}, Kind{
		Name: TicketNote, Shown: true,
		Noun: "internal note", Verb: Verb{"leave", "left"}, Title: Verb{"leave an internal note", "Left an internal note"},
		Object: func(v Values) string { return "an internal note on " + ticket(v) },
	}, Kind{
		Name: TicketUpdate, Key: []string{"ticket"}, Net: true,
		Noun: "ticket update", Verb: Verb{"update", "updated"}, Title: Verb{"update a ticket", "Updated a ticket"},
		Object: func(v Values) string {
			var set []string
			for _, field := range []string{"status", "tags", "assignee", "group", "priority"} {
				if value := v.Field(field); value != "" {
					set = append(set, field+" "+value)
				}
			}
			if set == nil {
				return ticket(v)
			}
			return ticket(v) + " (" + strings.Join(set, ", ") + ")"
		},
		Idioms: map[[2]string]string{
			{"wrong_target", "ticket"}:  "Updated a different ticket",
			{"wrong_value", "status"}:   "Left the ticket in a different status",
			{"wrong_value", "tags"}:     "Tagged the ticket differently",
			{"wrong_value", "assignee"}: "Assigned the ticket differently",
		},
	})
}
