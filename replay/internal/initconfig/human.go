package initconfig

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

func (d *draft) findHuman() {
	if t := d.refunds; t != nil {
		d.note("Refunds", t)
		q := selectFrom(t, "r")
		q.addCharge()
		q.addAmount()
		d.Human = append(d.Human, d.byCase("refund", q))
	}
	fits := func(t *table) bool { return recipient(t) != "" && t.named(texts, "subject") != "" }
	if d.mails = d.called(fits, "sent_email", "outbound_email", "email", "mail", "email_log", "message", "notification"); d.mails != nil {
		d.note("Mail", d.mails)
		q := selectFrom(d.mails, "m")
		q.add(recipient(d.mails), "to")
		q.add(d.mails.named(texts, "subject"), "subject")
		q.add(d.mails.named(texts, "body", "text_body", "body_text", "text", "content"), "body")
		d.Human = append(d.Human, d.byCase("email", q))
	}
	if len(d.Human) == 0 && (d.FromChanges == nil || !d.FromChanges.Live) {
		d.Human = []entry{{
			Name:  "refund",
			SQL:   "select ticket_id as case_id, charge_id as charge, amount\nfrom your_refunds",
			Marks: []string{"No table of refunds or mail was found. Select what people did, with the id of its case."},
		}}
	}
}

func recipient(t *table) string {
	return t.named(texts, "recipient", "to", "to_address", "to_email", "recipient_email", "sent_to", "email")
}

// byCase completes a query with the case that each row belongs to.
func (d *draft) byCase(kind string, q *selection) entry {
	fields := q.fields
	q.fields = nil
	if l, ok := q.table.linkTo(d.tickets); ok && l.key == d.tickets.key() {
		q.add(l.column, "case_id")
	} else if sql := d.byWindow(q, fields); sql != "" {
		return entry{Name: kind, SQL: sql, Marks: append(q.marks,
			q.table.Name()+" names no case, so each row goes to the same customer's latest case in the 3 days before it. Check that this fits.")}
	} else {
		q.missing("case_id", "the id of the case that the row belongs to")
	}
	q.fields = append(q.fields, fields...)
	return q.entry(kind)
}

// A window fills the recipe for history that has no case id. Its fields are SQL.
type window struct {
	Fields, From, Customer, Done string
	Cases, ID, At, CaseCustomer  string
}

// byWindow is empty unless the rows and the cases both have a customer and a time.
func (d *draft) byWindow(q *selection, fields []string) string {
	if d.tickets == nil {
		return ""
	}
	at, done := pickedUp(d.tickets), q.table.created()
	i := slices.IndexFunc(d.tickets.links, func(l link) bool { return l.to.is("customer", "client", "account", "member") })
	if i < 0 {
		i = slices.IndexFunc(d.tickets.links, func(l link) bool { return text.Snake(l.column) == "user_id" || text.Snake(l.column) == "requester_id" })
	}
	if i < 0 || done == "" || q.table.Column(done).Category != times || d.tickets.Column(at).Category != times {
		return ""
	}
	owner := d.tickets.links[i]
	customer := q.reach(func(t *table) string {
		l, _ := t.linkTo(owner.to)
		return l.column
	})
	if customer == "" {
		return ""
	}
	return render("window.sql", window{
		Fields: strings.Join(fields, ", "), From: q.from(), Customer: customer, Done: q.column(done),
		Cases: d.tickets.sql(), ID: d.identifier(d.tickets.key()), At: d.identifier(at), CaseCustomer: d.identifier(owner.column),
	})
}
