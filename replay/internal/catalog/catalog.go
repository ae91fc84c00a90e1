// Package catalog describes the tables of the copy, and finds them by the names that users write.
package catalog

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
)

//go:embed tables.sql
var tablesSQL string

// A Catalog lists the user's tables and views, those in public first.
type Catalog struct {
	Tables []*Table
	byOID  map[uint32]*Table
	byName map[string]*Table
}

// Load reads the catalog of the database that conn is in.
func Load(ctx context.Context, conn *pgx.Conn) (*Catalog, error) {
	rows, _ := conn.Query(ctx, tablesSQL) // CollectRows reports the error
	tables, err := pgx.CollectRows(rows, pgx.RowTo[*Table])
	if err != nil {
		return nil, fmt.Errorf("read the copy's tables: %w", err)
	}
	c := &Catalog{Tables: tables, byOID: map[uint32]*Table{}, byName: map[string]*Table{}}
	for _, table := range tables {
		c.byOID[table.OID] = table
		c.byName[table.Name()] = table
		c.byName[table.Schema+"."+table.Relation] = table
	}
	return c, nil
}

// ByOID returns nil for a relation that is not the user's.
func (c *Catalog) ByOID(oid uint32) *Table { return c.byOID[oid] }

// Find returns the table that a name stands for, with or without SQL's quotes.
func (c *Catalog) Find(name string) (*Table, error) {
	for _, spelling := range []string{name, strings.ReplaceAll(name, `"`, ""), strings.ToLower(name)} {
		if table := c.byName[spelling]; table != nil {
			return table, nil
		}
	}
	if similar := c.Similar(name); len(similar) > 0 {
		return nil, fmt.Errorf("there is no table %q. Did you mean %s?", name, similar[0].Name())
	}
	return nil, fmt.Errorf("there is no table %q in the source or the setup files", name)
}

// Match returns the tables that a pattern covers, apart from partitions. As in source.exclude,
// a * stands for any text, and a pattern with no schema is about public.
func (c *Catalog) Match(pattern string) []*Table {
	pattern = strings.ReplaceAll(pattern, `"`, "")
	schema, relation, qualified := strings.Cut(pattern, ".")
	if !qualified {
		schema, relation = "public", pattern
	}
	schemas, relations := text.Wildcard(schema), text.Wildcard(relation)
	var matched []*Table
	for _, table := range c.Tables {
		if table.Root == table.OID && schemas.MatchString(table.Schema) && relations.MatchString(table.Relation) {
			matched = append(matched, table)
		}
	}
	return matched
}

// Similar returns the tables that have this name but for its schema and case.
func (c *Catalog) Similar(name string) []*Table {
	var similar []*Table
	for _, table := range c.Tables {
		if strings.EqualFold(table.Relation, name) || strings.EqualFold(table.Name(), name) {
			similar = append(similar, table)
		}
	}
	return similar
}

// Beneath returns table and all that it reads through views, each after the ones that it reads.
func (c *Catalog) Beneath(tables ...*Table) []*Table {
	var ordered []*Table
	seen := map[*Table]bool{}
	var visit func(*Table)
	visit = func(table *Table) {
		if table == nil || seen[table] {
			return
		}
		seen[table] = true
		for _, oid := range table.Reads {
			visit(c.byOID[oid])
		}
		ordered = append(ordered, table)
	}
	for _, table := range tables {
		visit(table)
	}
	return ordered
}
