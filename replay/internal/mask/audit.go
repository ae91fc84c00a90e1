package mask

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

// This file decides which values in audit rows belong to a masked column. Taking
// too many would matter too: a rewind would give products the masks of customers.

// fold gives first_name, firstName and :first_name one spelling.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, ":"), "_", ""))
}

// stem gives public.customers, Customer and App\Models\Customer one spelling.
func stem(name string) string {
	return strings.TrimRight(fold(name[strings.LastIndexAny(name, `.\:`)+1:]), "esiy")
}

// hints are the short texts of a row, among which an audit row names its table.
type hints []string

func (t *table) hints(r row) hints {
	const longest = 100
	found := hints{t.Relation}
	for i, value := range r.values {
		if value != nil && t.Columns[i].Form == plainForm && len(*value) <= longest {
			found = append(found, *value)
		}
	}
	return found
}

// named tells whether the row names the rule's table, and whether it names another that has such a column.
func (r *rule) named(h hints) (own, rival bool) {
	own = r.keepsHistory(h[0])
	for i, hint := range h {
		if i > 0 || len(h) == 1 { // else it is the table that holds the row
			own, rival = own || stem(hint) == stem(r.table.Relation), rival || r.rivals[stem(hint)]
		}
	}
	return own, rival
}

// mentionedIn is a quick look for a masked column's name.
func (all rules) mentionedIn(text string) bool {
	if !looksStructured(text) {
		return false
	}
	text = fold(text)
	for column := range all {
		if strings.Contains(text, column) {
			return true
		}
	}
	return false
}

// ofKey is the kind of the value under a key. Where the row does not settle
// which table an object is from, most of its keys must be that table's columns.
func (all rules) ofKey(key string, siblings []*node, h hints) kind {
	for _, r := range all[fold(key)] {
		own, rival := r.named(h)
		if own != rival {
			if own {
				return r.kind
			}
			continue
		}
		fitting := 0
		for _, sibling := range siblings {
			if r.columns[fold(sibling.text)] {
				fitting++
			}
		}
		if fitting*2 > len(siblings) {
			return r.kind
		}
	}
	return none
}

var valueColumn = text.LazyRegexp(`(?i)^(old|new|previous|before|after|from|to)_?val(ue)?$|^val(ue)?_?(old|new|before|after)$`)

// ofCell also covers audit tables with a row for each changed column: field, old_value, new_value.
func (all rules) ofCell(c *column, h hints) kind {
	if c.kind != none || c.Form == "" || !strings.Contains(strings.ToLower(c.Name), "val") || !valueColumn().MatchString(c.Name) {
		return c.kind
	}
	for _, hint := range h[1:] {
		for _, r := range all[fold(hint)] {
			if own, rival := r.named(h); own || !rival {
				return r.kind
			}
		}
	}
	return none
}

var historyWord = text.LazyRegexp(`^(histor(y|ies|ical)|hist|aud(its?)?|versions?|revisions?|events?|changes|` +
	`(audit|change)?logs?|archived?|backup|bak|old)\d*$`)

// keepsHistory is true of names such as customers_history and shop_historicalcustomer.
func (r *rule) keepsHistory(relation string) bool {
	own, other := fold(r.table.Relation), fold(relation)
	if app, model, ok := strings.Cut(strings.ToLower(r.table.Relation), "_"); ok && other == app+"historical"+fold(model) {
		return true
	}
	for _, spelling := range []string{own, strings.TrimSuffix(own, "s"), strings.TrimSuffix(own, "es"), strings.TrimSuffix(own, "ies") + "y"} {
		if rest := strings.Replace(other, spelling, "", 1); rest != other && historyWord().MatchString(rest) {
			return true
		}
	}
	return false
}

// assignToHistory masks the column's twins in tables that keep its table's former rows.
func (r *rule) assignToHistory(holders []*table) {
	column := fold(r.column)
	twins := []string{column, "old" + column, "new" + column, "previous" + column}
	for _, t := range holders {
		inAuditSchema := t.Relation == r.table.Relation && historyWord().MatchString(strings.TrimSuffix(t.Name, "."+t.Relation))
		if !inAuditSchema && !r.keepsHistory(t.Relation) {
			continue
		}
		for _, c := range t.Columns {
			if c.kind == none && (c.Form != "" || r.kind == null) && slices.Contains(twins, fold(c.Name)) {
				c.kind = r.kind
			}
		}
	}
}
