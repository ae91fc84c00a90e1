package initconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A table answers questions about itself with a column's name, which is empty if it has no such column.
type table struct {
	*catalog.Table
	schema      *schema
	ofExtension bool
	rowSecurity bool
	policyRoles []string
	links       []link
	samples     map[string][]string
}

// sql is the table's name as a person would write it in a query.
func (t *table) sql() string {
	if t.Schema == "public" {
		return t.schema.identifier(t.Relation)
	}
	return t.schema.identifier(t.Schema) + "." + t.schema.identifier(t.Relation)
}

// is reports whether the table's name ends in one of the nouns, as support_tickets does in ticket.
func (t *table) is(nouns ...string) bool {
	name := "_" + text.Singular(t.Relation)
	return slices.ContainsFunc(nouns, func(noun string) bool { return strings.HasSuffix(name, "_"+noun) })
}

func (t *table) has(columns ...string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool { return t.Column(name) == nil })
}

// key is the primary key, if that is one column.
func (t *table) key() string {
	if key := t.PrimaryKey(); len(key) == 1 {
		return key[0]
	}
	return ""
}

// named finds the earliest of the names, in any style of writing, among the columns of the type categories.
func (t *table) named(categories string, names ...string) string {
	for _, name := range names {
		for _, column := range t.Columns {
			if text.Snake(column.Name) == text.Snake(name) && strings.Contains(categories, column.Category) {
				return column.Name
			}
		}
	}
	return ""
}

// Sets of pg_type.typcategory.
const (
	times   = "D"
	numbers = "N"
	texts   = "SE"
	anyKey  = "SENU"
)

func (t *table) created() string {
	return cmp.Or(t.named(times, kinds.CreatedNames...), t.named(numbers, "created_at", "created"),
		t.named(times, "sent_at", "opened_at", "placed_at", "occurred_at"))
}

// holding finds the first column in which most sampled values match.
func (t *table) holding(pattern *regexp.Regexp) string {
	for _, column := range t.Columns {
		if t.holds(column.Name, pattern) {
			return column.Name
		}
	}
	return ""
}

func (t *table) holds(column string, pattern *regexp.Regexp) bool {
	others := slices.DeleteFunc(slices.Clone(t.samples[column]), pattern.MatchString)
	return 2*len(others) < len(t.samples[column])
}

func (t *table) linkTo(other *table) (link, bool) {
	if i := slices.IndexFunc(t.links, func(l link) bool { return l.to == other }); i >= 0 {
		return t.links[i], true
	}
	return link{}, false
}

// beside links to the tables that share a key with what l points at, as profiles does with auth.users.
func (l link) beside() (found []link) {
	for _, t := range l.to.schema.tables {
		if back, ok := t.linkTo(l.to); ok && back.column == t.key() && back.key == l.key {
			found = append(found, link{l.column, t, t.key()})
		}
	}
	return found
}
