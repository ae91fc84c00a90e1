package mask

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// A kind says how a value is replaced. Of two kinds for one known value, the later wins.
type kind uint8

const (
	none     kind = iota // only known values are replaced
	namePart             // a word of a name, which is replaced in prose only
	redact
	name
	account
	email
	phone
	prose
	null
	label   // an object's key, in which single words stay
	lexemes // a search vector, whose words have lost their case
)

var kindsByName = map[string]kind{"email": email, "name": name, "phone": phone, "text": prose, "redact": redact, "null": null}

// A rule masks one column.
type rule struct {
	table  *catalog.Table
	column string
	kind   kind
	// columns are the table's, folded; rivals are the stems of other tables that have a column of this name.
	columns, rivals map[string]bool
}

// rules are kept by the folded name of their column.
type rules map[string][]*rule

// readRules also gives each column of the holders its kind.
func readRules(cfg *config.Config, tables *catalog.Catalog, holders []*table) (rules, error) {
	all := rules{}
	var list []*rule
	for _, path := range slices.Sorted(maps.Keys(cfg.Mask)) {
		r, err := newRule(path, kindsByName[cfg.Mask[path]], tables)
		if err == nil {
			err = r.assign(holders)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cfg.Place("mask."+path), err)
		}
		all[fold(r.column)], list = append(all[fold(r.column)], r), append(list, r)
	}
	for _, r := range list {
		r.assignToHistory(holders)
	}
	return all, nil
}

func newRule(path string, k kind, tables *catalog.Catalog) (*rule, error) {
	dot := strings.LastIndex(path, ".")
	table, err := tables.Find(path[:dot])
	if err != nil {
		return nil, fmt.Errorf("%w\nName a table of the source or an import; one outside public is written schema.table.column", err)
	}
	r := &rule{table: tables.ByOID(table.Root), column: strings.Trim(path[dot+1:], `"`), kind: k}
	switch column := table.Column(r.column); {
	case !table.HoldsRows():
		return nil, usererr.New("%s is a view", table.Name()).Fix("Mask the column that it reads, and the view follows")
	case column == nil:
		return nil, table.NoColumn(r.column)
	case column.Generated:
		return nil, usererr.New("the column is generated").Fix("Mask the columns that it is made from, and it follows")
	case k == null && column.NotNull:
		return nil, usererr.New("the column cannot be null").Fix("Use redact")
	}
	r.columns, r.rivals = map[string]bool{}, map[string]bool{}
	for _, c := range table.Columns {
		r.columns[fold(c.Name)] = true
	}
	for _, other := range tables.Tables {
		if other.HoldsRows() && other.Root != table.Root && other.Column(r.column) != nil {
			r.rivals[stem(other.Relation)] = true
		}
	}
	return r, nil
}

func (r *rule) assign(holders []*table) error {
	for _, t := range holders {
		if c := t.column(r.column); c != nil && slices.Contains(t.Ancestors, r.table.OID) {
			if c.Form == "" && r.kind != null {
				return usererr.New("the column is of type %s, and this mask gives text", c.Type).Fix("Use the mask null")
			}
			c.kind = r.kind
		}
	}
	return nil
}

func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.Columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}
