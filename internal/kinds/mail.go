package kinds

import "cmp"

// Email is the kind of a mail, whichever protocol or API sent it.
const Email = "email"

func init() {
	Register("mail", Kind{
		Name:   Email,
		Key:    []string{"to"},
		Fields: []string{"to", "subject", "body", "language", "from", "cc", "bcc", "reply_to"},
		// The body comes first, since the subject of a reply is often the customer's.
		Reply: true, Prose: []string{"body", "subject"}, Addressed: true,
		Noun: "mail", KeyNouns: map[string]string{"to": "recipient"},
		Verb: Verb{"mail", "mailed"}, Title: Verb{"send a mail", "Sent a mail"},
		Object: func(v Values) string { return cmp.Or(v.Field("to"), "nobody") },
		Idioms: map[[2]string]string{
			{"wrong_target", "to"}:         "Mailed a different recipient",
			{"wrong_language", "language"}: "Mailed in a different language",
		},
	})
}
