package initconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// largeLog is the number of rows from which a log slows the copy down.
const largeLog = 100_000

// planRole picks the tables to read, how their newer rows are hidden, and which to leave empty.
func (d *draft) planRole() {
	readable := d.readable()
	for _, t := range readable {
		if grant, ok := grantFor(t); ok {
			d.Select = append(d.Select, grant)
			if t.rowSecurity {
				d.Guarded, d.PolicyRoles = append(d.Guarded, t.Name()), append(d.PolicyRoles, t.policyRoles...)
			}
		}
	}
	d.PolicyRoles = slices.Compact(slices.Sorted(slices.Values(d.PolicyRoles)))
	d.planCreated(readable)
	needed := append(readable, d.tickets, d.mails, d.refunds)
	for _, t := range slices.Concat(d.own(), d.platform, d.bookkeeping) {
		isLog := t.is("log", "event", "view", "visit", "session", "job", "metric", "analytic", "impression", "click", "activity",
			"log_entry", "refresh_token", "amr_claim")
		if isLog && t.Rows >= largeLog && !slices.Contains(needed, t) && !d.leadsToCases(t) && !strings.ContainsAny(t.Relation, ".*") {
			d.Exclude = append(d.Exclude, t.Name())
		}
	}
}

// leadsToCases is true for the cases' own table and those that point at it, which hold what people did.
func (d *draft) leadsToCases(t *table) bool {
	_, linked := t.linkTo(d.tickets)
	return linked || t == d.tickets
}

// readable is what a case or a charge refers to, with its lines, in the catalog's order.
// Without cases, nothing says what an agent needs.
func (d *draft) readable() []*table {
	if !d.HasCases() {
		return nil
	}
	var found []*table
	var visit func(*table)
	visit = func(t *table) {
		if t != nil && !slices.Contains(found, t) {
			found = append(found, t)
			for _, l := range t.links {
				visit(l.to)
				if slices.Contains(d.platform, l.to) { // the application keeps its side of a user in a table of its own
					for _, own := range l.beside() {
						visit(own.to)
					}
				}
			}
		}
	}
	visit(d.tickets)
	visit(d.customers)
	visit(d.charges)
	visit(d.subscriptions)
	for _, t := range d.own() {
		isLine := t.is("item", "line", "orderitem", "orderline", "lineitem")
		if isLine && slices.ContainsFunc(t.links, func(l link) bool { return slices.Contains(found, l.to) }) {
			visit(t)
		}
	}
	return slices.DeleteFunc(d.own(), func(t *table) bool {
		if t == d.refunds { // an agent looks for earlier refunds, and may once the later ones are hidden
			return t.created() == ""
		}
		return !slices.Contains(found, t) || t == d.tickets
	})
}

// grantFor leaves secrets out. It fails for a name that a grant cannot spell.
func grantFor(t *table) (string, bool) {
	var open []string
	for _, column := range t.Columns {
		if !t.hasSecret(column) {
			open = append(open, column.Name)
		}
	}
	if len(open) == len(t.Columns) {
		return t.Name(), !strings.ContainsAny(t.Name(), "(),")
	}
	return t.Name() + "(" + strings.Join(open, ", ") + ")", len(open) > 0 && !strings.ContainsAny(t.Name()+strings.Join(open, ""), "(),")
}

// planCreated gives "*" the commonest name, and lists the readable tables that have another.
func (d *draft) planCreated(readable []*table) {
	counts := map[string]int{}
	for _, t := range d.own() {
		if name := t.created(); name != "" {
			counts[name]++
		}
	}
	if len(counts) == 0 {
		return
	}
	common := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	d.Created = []setting{{"*", common}}
	for _, t := range readable {
		if name := t.created(); name != "" && name != common {
			d.Created = append(d.Created, setting{t.Name(), name})
		}
	}
}

// planZone knows Prisma, Rails and Laravel by their own tables. They keep UTC in columns that have no zone.
func (d *draft) planZone() {
	keepsUTC := slices.ContainsFunc(d.tables, func(t *table) bool {
		return t.Relation == "_prisma_migrations" || t.Relation == "ar_internal_metadata" || t.Relation == "migrations" && t.has("migration", "batch")
	})
	d.UTC = d.UTC || keepsUTC && slices.ContainsFunc(d.own(), func(t *table) bool {
		return t.created() != "" && t.Column(t.created()).BaseType == pgtype.TimestampOID
	})
}
