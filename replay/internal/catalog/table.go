package catalog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A Table is a table or a view.
type Table struct {
	OID      uint32
	Schema   string
	Relation string
	Kind     string // pg_class.relkind
	// Root is the table that this one is a partition of, or else itself.
	Root uint32
	// Rows is the planner's estimate.
	Rows    float64
	Columns []Column
	Indexes []Index
	// Reads holds the relations that a view selects from.
	Reads []uint32

	// Own marks a table that a setup file made. It is never rewound.
	Own bool
	// Emptied marks a table that was copied without rows, and Partial one of which source.where left some out.
	Emptied, Partial bool
}

// A Column is one column of a table.
type Column struct {
	Name   string
	Number uint16
	// Type is SQL. BaseType is the type's OID, or that of the type under a domain.
	Type           string
	BaseType       uint32
	Category       string // pg_type.typcategory
	NotNull        bool
	HasDefault     bool
	Generated      bool
	AlwaysIdentity bool
	// Newest is the latest value of a timestamp as it was copied, where a cache knows that.
	Newest time.Time
}

// Before reports whether every value as it was copied is known to be earlier than a moment. The margin is for times with no zone.
func (c *Column) Before(moment time.Time) bool {
	return !c.Newest.IsZero() && c.Newest.Before(moment.Add(-24*time.Hour))
}

// IsTimestamp reports whether the column holds a date with a time of day, with or without a zone.
func (c *Column) IsTimestamp() bool {
	return c.BaseType == pgtype.TimestampOID || c.BaseType == pgtype.TimestamptzOID
}

// Instant is SQL that reads a value of a time column as a timestamptz.
func (c *Column) Instant(value string) string {
	if c.Category == "N" { // Unix seconds or milliseconds
		return fmt.Sprintf("to_timestamp(case when %[1]s between 0 and 1e11 then %[1]s when %[1]s between 0 and 1e14 then %[1]s / 1000.0 end)", value)
	}
	return value + "::timestamptz"
}

// An Index covers every row of its table. An expression has an empty name.
type Index struct {
	Primary bool
	Unique  bool
	Columns []string
}

// Name is the table's name as the config and the kinds of action spell it.
func (t *Table) Name() string {
	if t.Schema == "public" {
		return t.Relation
	}
	return t.Schema + "." + t.Relation
}

// SQL is the table's quoted name.
func (t *Table) SQL() string { return pgx.Identifier{t.Schema, t.Relation}.Sanitize() }

// HoldsRows is false for views, materialized or not.
func (t *Table) HoldsRows() bool { return t.Kind == "r" || t.Kind == "p" }

// Materialized reports whether t is a materialized view.
func (t *Table) Materialized() bool { return t.Kind == "m" }

// Column returns nil when the table has none of that name.
func (t *Table) Column(name string) *Column {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return &t.Columns[i]
}

// NoColumn is the error for a name that [Table.Column] does not find.
func (t *Table) NoColumn(name string) error {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return fmt.Errorf("table %s has no column %q (it has %s)", t.Name(), name, strings.Join(names, ", "))
}

// PrimaryKey is nil for a table that has none.
func (t *Table) PrimaryKey() []string {
	for _, index := range t.Indexes {
		if index.Primary {
			return index.Columns
		}
	}
	return nil
}

// Key is the primary key, or else a unique one that takes no nulls. It is nil for a table that has neither.
func (t *Table) Key() []string {
	if key := t.PrimaryKey(); key != nil {
		return key
	}
	unfit := func(name string) bool { return name == "" || !t.Column(name).NotNull }
	for _, index := range t.Indexes {
		if index.Unique && !slices.ContainsFunc(index.Columns, unfit) {
			return index.Columns
		}
	}
	return nil
}

// Indexed reports whether an index starts with one of the columns.
func (t *Table) Indexed(columns ...string) bool {
	return slices.ContainsFunc(t.Indexes, func(index Index) bool { return slices.Contains(columns, index.Columns[0]) })
}

// Record is a FROM item that reads the named columns, with their types, from a JSON parameter.
func (t *Table) Record(parameter int, alias string, columns []string) string {
	typed := make([]string, len(columns))
	for i, name := range columns {
		typed[i] = Quote(name) + " " + t.Column(name).Type
	}
	return fmt.Sprintf("jsonb_to_record($%d::jsonb) as %s (%s)", parameter, alias, strings.Join(typed, ", "))
}

// Quote makes a name safe to use in SQL.
func Quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// Each puts every quoted name into a format, and joins the results.
func Each(names []string, format, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf(format, Quote(name))
	}
	return strings.Join(parts, separator)
}

// OIDs lists the tables' OIDs.
func OIDs(tables []*Table) []uint32 {
	oids := make([]uint32, len(tables))
	for i, table := range tables {
		oids[i] = table.OID
	}
	return oids
}

// Noun is what one row is called, such as "order item".
func (t *Table) Noun() string { return strings.ReplaceAll(text.Singular(t.Relation), "_", " ") }
