package catalog

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

//go:embed links.sql
var linksSQL string

// A Link leads from the Columns of a row to the row that has their values in its Targets.
type Link struct {
	From, To         *Table
	Columns, Targets []string
	// OnDelete is "delete" or "update" if that is what becomes of a row when the one that it leads to is deleted.
	OnDelete string
}

// ForeignKeys reads the links that the database declares.
func (c *Catalog) ForeignKeys(ctx context.Context, conn *pgx.Conn) (links []Link, err error) {
	type declared struct {
		From, To         uint32
		Columns, Targets []string
		OnDelete         string
	}
	rows, _ := conn.Query(ctx, linksSQL) // CollectRows reports the error
	keys, err := pgx.CollectRows(rows, pgx.RowTo[*declared])
	for _, k := range keys {
		if from, to := c.byOID[k.From], c.byOID[k.To]; from != nil && to != nil {
			links = append(links, Link{c.byOID[from.Root], c.byOID[to.Root], k.Columns, k.Targets, k.OnDelete})
		}
	}
	return links, err
}

// FindColumn reads a name such as orders.id or billing.orders.id.
func (c *Catalog) FindColumn(path string) (*Table, string, error) {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return nil, "", fmt.Errorf("%q is not of the form table.column", path)
	}
	table, err := c.Find(path[:dot])
	if err != nil {
		return nil, "", err
	}
	column := strings.Trim(path[dot+1:], `"`)
	if table.Column(column) == nil {
		return nil, "", table.NoColumn(column)
	}
	return c.byOID[table.Root], column, nil
}
