package doubt

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A domain is the key that a column's values stand for, so that order 17 is not taken for customer 17. The zero value is any.
type domain struct {
	table  *catalog.Table
	column string
}

type keyValue struct {
	domain
	text string
}

// A reference is the value in one of a row's keys or foreign keys.
type reference struct {
	column string
	keyValue
}

var namedLikeKey = text.HasWord("ids? uuid key ref number no code", text.AtEnd)

// domain follows a column's foreign keys to their end. One that is only named like a foreign key could be anything's.
func (x *Index) domain(table *catalog.Table, column string) domain {
	d := domain{table, column}
	for range len(x.Links) { // keys may refer to each other
		i := slices.IndexFunc(x.Links, func(l catalog.Link) bool { return l.From == d.table && slices.Contains(l.Columns, d.column) })
		if i < 0 {
			break
		}
		d = domain{x.Links[i].To, x.Links[i].Targets[slices.Index(x.Links[i].Columns, d.column)]}
	}
	if d.table != table || d.column != column || slices.Equal(table.Key(), []string{column}) || !namedLikeKey(text.Snake(column)) {
		return d
	}
	return x.byName(table, column)
}

// byName takes customer_id for the key of customers, as it is in a schema with no foreign keys.
func (x *Index) byName(table *catalog.Table, column string) domain {
	for _, other := range x.Tables.Tables {
		if key := other.Key(); other.HoldsRows() && len(key) == 1 && text.Singular(other.Relation)+"_id" == text.Snake(column) {
			return domain{other, key[0]}
		}
	}
	if isUnique(table, column) || column == "id" {
		return domain{table, column}
	}
	return domain{}
}

func isUnique(table *catalog.Table, column string) bool {
	return slices.ContainsFunc(table.Indexes, func(i catalog.Index) bool { return i.Unique && slices.Equal(i.Columns, []string{column}) })
}

// keyColumns are those by which a row may be looked up: its keys and its foreign keys, declared or not.
func (x *Index) keyColumns(table *catalog.Table) (names []string) {
	if known, ok := x.keys.Load(table); ok {
		return known.([]string)
	}
	for _, column := range table.Columns {
		d := x.domainOf(table, column.Name)
		refers := d.table != nil && d != domain{table, column.Name} || d.table == nil && strings.HasSuffix(text.Snake(column.Name), "_id")
		if refers || slices.Contains(table.Key(), column.Name) || isUnique(table, column.Name) {
			names = append(names, column.Name)
		}
	}
	x.keys.Store(table, slices.Clip(names))
	return names
}

// domainOf remembers, as it is asked for each changed row and each query.
func (x *Index) domainOf(table *catalog.Table, column string) domain {
	if d, known := x.domains.Load(domain{table, column}); known {
		return d.(domain)
	}
	d := x.domain(table, column)
	x.domains.Store(domain{table, column}, d)
	return d
}

// findsRows is false of a lesser part of a key of several columns, such as a line's number within its order.
func (x *Index) findsRows(c domain) bool {
	stands := x.domainOf(c.table, c.column)
	return slices.Index(c.table.Key(), c.column) <= 0 || c.column == "id" || stands != c
}
