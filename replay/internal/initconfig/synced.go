package initconfig

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
)

// syncedTables are those of stripe-sync-engine. Columns that say how things ended are left out.
var syncedTables = []struct{ name, needs, also, where string }{
	{name: "charges", needs: "id amount currency created", also: "customer payment_intent invoice description", where: "paid"},
	{name: "refunds", needs: "id charge amount created", also: "reason status"},
	{name: "disputes", needs: "id charge amount created", also: "reason"},
	{name: "customers", needs: "id created", also: "email name"},
	{name: "subscriptions", needs: "id customer created", also: "status canceled_at cancel_at cancel_at_period_end ended_at trial_end"},
}

func (d *draft) findSyncedStripe() {
	i := slices.IndexFunc(d.tables, func(t *table) bool { return t.Relation == "charges" && t.has("object", "amount_refunded", "paid") })
	if i < 0 {
		return
	}
	home := d.tables[i].Schema
	d.note("Stripe (stripe-sync-engine)", d.tables[i])
	for _, synced := range syncedTables {
		needs := strings.Fields(synced.needs)
		i := slices.IndexFunc(d.tables, func(t *table) bool {
			return t.Schema == home && t.Relation == synced.name && t.has("object") && t.has(needs...)
		})
		if i < 0 {
			continue
		}
		t := d.tables[i]
		q := selectFrom(t, "")
		for _, column := range slices.Concat(needs, strings.Fields(synced.also)) {
			if t.has(column) {
				q.add(column, column)
			}
		}
		if touched := t.named(times, kinds.TouchNames...); synced.name == "disputes" && t.has("status") && touched != "" {
			// The time of closing is not kept, and the last sync is the nearest thing to it.
			q.add("status", "status")
			q.addSQL("case when status in ('won', 'lost', 'warning_closed') then "+q.column(touched)+" end", "closed")
		}
		e := q.entry(synced.name)
		if synced.where != "" {
			e.SQL += "\nwhere " + synced.where
		}
		d.Stripe = append(d.Stripe, e)
	}
	for _, t := range d.tables {
		if t.Schema == home && t.has("id", "object") {
			d.copies = append(d.copies, t)
		}
	}
}
