package initconfig

import "slices"

// A changesDraft fills "from: changes".
type changesDraft struct {
	// Until is the cases' column that says when the person was done. About maps the one for their subject to its table.
	Until string
	About setting
	// Live is set where a trail was found, and the draft can use it as it stands.
	Live bool
}

// planChanges needs cases that say when they were closed, and whom they are about. It adds the former to their query.
func (d *draft) planChanges(q *selection) {
	t := d.tickets
	until := t.named(times, "closed_at", "solved_at", "resolved_at", "completed_at")
	i := slices.IndexFunc(t.links, func(l link) bool {
		return l.to.is("customer", "client", "account", "member", "user") && l.key == l.to.key() && isInput(l.column)
	})
	if until == "" || i < 0 {
		return
	}
	q.add(until, until)
	d.FromChanges = &changesDraft{Until: until, About: setting{t.links[i].column, t.links[i].to.Name()}, Live: len(d.Changes) > 0}
}
