package initconfig

import (
	"fmt"
	"slices"
	"strings"
)

// A selection is a query in the making: one table, and those that it links to.
type selection struct {
	table  *table
	alias  string
	fields []string
	joined []link
	marks  []string
}

// selectFrom needs an alias only for a query that may join.
func selectFrom(t *table, alias string) *selection { return &selection{table: t, alias: alias} }

// column is SQL for one of the table's own columns.
func (q *selection) column(name string) string {
	if q.alias == "" {
		return q.table.schema.identifier(name)
	}
	return q.alias + "." + q.table.schema.identifier(name)
}

// add selects a column under a name, unless there is no column.
func (q *selection) add(column, as string) {
	if column != "" {
		q.addSQL(q.column(column), as)
	}
}

func (q *selection) addSQL(sql, as string) {
	if as = q.table.schema.identifier(as); sql != as && !strings.HasSuffix(sql, "."+as) {
		sql += " as " + as
	}
	q.fields = append(q.fields, sql)
}

// reach is SQL for the column that pick finds in the table, or else in one that it links to. It is empty if there is none.
func (q *selection) reach(pick func(*table) string) string {
	if column := pick(q.table); column != "" {
		return q.column(column)
	}
	links := slices.Clone(q.table.links)
	for _, l := range q.table.links {
		links = append(links, l.beside()...)
	}
	for _, l := range links {
		if column := pick(l.to); column != "" {
			if !slices.Contains(q.joined, l) {
				q.joined = append(q.joined, l)
			}
			return fmt.Sprintf("j%d.%s", slices.Index(q.joined, l)+1, q.table.schema.identifier(column))
		}
	}
	return ""
}

// missing selects a column that does not exist, so that the query fails until the user has named the real one.
func (q *selection) missing(as, what string) {
	q.addSQL("your_"+as+"_column", as)
	q.marks = append(q.marks, fmt.Sprintf("Replace your_%s_column with %s.", as, what))
}

func (q *selection) from() string {
	from := strings.TrimSpace(q.table.sql() + " " + q.alias)
	for i, l := range q.joined {
		from += fmt.Sprintf("\nleft join %s j%d on j%[2]d.%s = %s", l.to.sql(), i+1, q.table.schema.identifier(l.key), q.column(l.column))
	}
	return from
}

func (q *selection) String() string {
	return "select " + strings.Join(q.fields, ", ") + "\nfrom " + q.from()
}

func (q *selection) entry(name string) entry {
	return entry{Name: name, SQL: q.String(), Marks: q.marks}
}
