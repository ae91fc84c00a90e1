package doubt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A join is followed for so many steps, through so many rows each.
const (
	maxJoinSteps = 3
	maxJoinRows  = 1000
)

// followJoins adds the keys of the rows that a statement may have gone through without returning them.
func (n *seen) followJoins(ctx context.Context, conn *pgx.Conn) error {
	var tables []*catalog.Table
	for _, joined := range n.joined {
		if slices.ContainsFunc(joined, func(t *catalog.Table) bool { return len(n.byTable[t]) > 0 }) {
			tables = append(tables, joined...)
		}
	}
	tables = slices.DeleteFunc(n.Tables.Beneath(tables...), func(t *catalog.Table) bool { return !t.HoldsRows() })
	slices.SortFunc(tables, func(a, b *catalog.Table) int { return cmp.Compare(a.OID, b.OID) })
	done := map[domain]map[string]bool{}
	for range maxJoinSteps {
		for _, table := range tables {
			for _, column := range n.keyColumns(table) {
				if err := n.follow(ctx, conn, domain{table, column}, done); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// follow reads the keys of the rows that have a seen value in a column.
func (n *seen) follow(ctx context.Context, conn *pgx.Conn, by domain, done map[domain]map[string]bool) error {
	if !n.findsRows(by) {
		return nil
	}
	if done[by] == nil {
		done[by] = map[string]bool{}
	}
	var values []string
	stands, column := n.domainOf(by.table, by.column), by.table.Column(by.column)
	for value, how := range n.values {
		// A parent that a row merely refers to does not lead on to its other children.
		leads := how.asked || isUnique(by.table, by.column) || slices.Contains(how.read, stands)
		if value.domain == stands && stands.table != nil && leads && !done[by][value.text] && fits(column, value.text) {
			values, done[by][value.text] = append(values, value.text), true
		}
	}
	if len(values) == 0 {
		return nil
	}
	columns := n.keyColumns(by.table)
	sql := fmt.Sprintf("select array[%s] from %s t where t.%s = any($1::text[]::%s[]) limit %d",
		catalog.Each(columns, "t.%s::text", ", "), by.table.SQL(), catalog.Quote(by.column), column.Type, maxJoinRows)
	rows, _ := conn.Query(ctx, sql, values) // CollectRows reports the error
	found, err := pgx.CollectRows(rows, pgx.RowTo[[]*string])
	if query.Refusal(err) != nil {
		return nil //nolint:nilerr // a value that is no key of that type leads to no row
	}
	n.cut = n.cut || len(found) == maxJoinRows
	for _, row := range found {
		for i, value := range row {
			if value != nil {
				n.add(n.domainOf(by.table, columns[i]), *value, domain{by.table, columns[i]})
			}
		}
	}
	return err
}

func fits(column *catalog.Column, value string) bool {
	return column.Category == "N" && integer().MatchString(value) || column.Category == "S" || column.Category == "U" && len(value) == uuidLength
}

const uuidLength = 36
