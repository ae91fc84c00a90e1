package initconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

func (d *draft) findCases() {
	d.tickets = d.likeliestCases()
	t := d.tickets
	if t == nil {
		d.Cases = entry{
			SQL:   "select id, picked_up_at as at, body\nfrom your_tickets",
			Marks: []string{"No table of cases was found. Select each case's id, the time at which a person picked it up, and the agent's input."},
		}
		return
	}
	d.note("Cases", t)
	q := selectFrom(t, "")
	q.add(t.key(), "id")
	q.add(pickedUp(t), "at")
	q.add(handler(t), "handled_by")
	for _, column := range t.Columns {
		if column.Name != handler(t) && column.Name != t.key() && isInput(column.Name) && !t.isSecret(column) {
			q.add(column.Name, column.Name)
		}
	}
	d.planChanges(q)
	d.Cases = entry{
		SQL:   q.String() + d.finished(t),
		Marks: []string{"Check that these are cases that people finished, and that \"at\" is when they picked each up, before they acted."},
	}
}

func pickedUp(t *table) string {
	return cmp.Or(t.named(times, "picked_up_at", "assigned_at", "claimed_at", "opened_at", "received_at"), t.created())
}

// isInput allows only what a customer would have sent. Any other column may hold the outcome.
func isInput(column string) bool {
	return slices.Contains(strings.Fields(`subject title body message description text content question language locale channel
		email customer_email requester_email customer_id user_id account_id requester_id order_id order_number invoice_id
		member_id client_id subscription_id booking_id product_id`), text.Snake(column))
}

// finished is a where clause, or nothing.
func (d *draft) finished(t *table) string {
	status := t.named(texts, "status", "state")
	var seen []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(t.samples[status]))) {
		if slices.Contains([]string{"closed", "solved", "resolved", "done", "completed"}, strings.ToLower(value)) {
			seen = append(seen, literal(value))
		}
	}
	if len(seen) > 0 {
		return "\nwhere " + d.identifier(status) + " in (" + strings.Join(seen, ", ") + ")"
	}
	if closed := t.named(times, "closed_at", "solved_at", "resolved_at", "completed_at"); closed != "" {
		return "\nwhere " + d.identifier(closed) + " is not null"
	}
	return ""
}
