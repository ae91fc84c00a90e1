package query

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// smallTable is the size below which reading every row costs no more than an index would.
const smallTable = 1000

// A step is a node of EXPLAIN's output.
type step struct {
	Type      string `json:"Node Type"`
	Schema    string `json:"Schema"`
	Relation  string `json:"Relation Name"`
	Alias     string `json:"Alias"`
	Filter    string `json:"Filter"`
	HashCond  string `json:"Hash Cond"`
	MergeCond string `json:"Merge Cond"`
	JoinCond  string `json:"Join Filter"`
	Children  []step `json:"Plans"`
}

// Plan checks a statement that will run for every case, and returns the tables
// that it writes. Where the statement would read a large table from end to end,
// Plan adds indexes, so that a case's cost does not grow with the database.
func Plan(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, sql string, args ...any) ([]*catalog.Table, error) {
	var plans []struct{ Plan step }
	if err := conn.QueryRow(ctx, "explain (format json, verbose) "+sql, args...).Scan(&plans); err != nil {
		return nil, err
	}
	var steps []step
	for _, plan := range plans {
		steps = append(steps, plan.Plan.flatten()...)
	}
	var written []*catalog.Table
	for _, s := range steps {
		table, err := tables.Find(s.Schema + "." + s.Relation)
		if err != nil {
			continue // the step reads no table of the user's
		}
		switch s.Type {
		case "ModifyTable":
			written = append(written, table)
		case "Seq Scan":
			if err := indexCompared(ctx, conn, table, s.Alias, steps); err != nil {
				return nil, err
			}
		}
	}
	return written, nil
}

func (s step) flatten() []step {
	steps := []step{s}
	for _, child := range s.Children {
		steps = append(steps, child.flatten()...)
	}
	return steps
}

// indexCompared indexes the ids and times of a table that any step compares.
func indexCompared(ctx context.Context, conn *pgx.Conn, table *catalog.Table, alias string, steps []step) error {
	if table.Rows < smallTable || !table.HoldsRows() {
		return nil
	}
	var conditions []string
	for _, s := range steps {
		conditions = append(conditions, s.Filter, s.HashCond, s.MergeCond, s.JoinCond)
	}
	compared := strings.ReplaceAll(strings.Join(conditions, " "), `"`, "")
	for _, column := range table.Columns {
		mention := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(alias+"."+column.Name) + `(\W|$)`)
		if mention.MatchString(compared) && slices.Contains([]string{"N", "D", "S", "U"}, column.Category) {
			if err := Index(ctx, conn, table, column.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Index adds an index, unless one starts with any of the columns. A table that
// cannot have it, for its values' type or length, is only slower without.
func Index(ctx context.Context, conn *pgx.Conn, table *catalog.Table, columns ...string) error {
	if table.Indexed(columns...) {
		return nil
	}
	table.Indexes = append(table.Indexes, catalog.Index{Columns: columns})
	_, err := conn.Exec(ctx, "create index on "+table.SQL()+" ("+catalog.Each(columns, "%s", ", ")+")")
	if Refusal(err) != nil {
		return nil //nolint:nilerr // the table is only slower without it
	}
	return err
}
