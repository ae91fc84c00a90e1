package workerdb

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// findUnordered lists the tables that undo does not put back in key order, and the views and parents above them.
func (t *Template) findUnordered(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, "select rel from replaydiff.small_tables") // CollectRows reports the error
	kept, err := pgx.CollectRows(rows, pgx.RowTo[uint32])
	loose := map[uint32]bool{}
	for _, table := range t.Tables.Tables {
		if table.Kind == "r" && !slices.Contains(kept, table.OID) {
			loose[table.OID], loose[table.Root] = true, true
		}
	}
	for _, table := range t.Tables.Tables {
		if slices.ContainsFunc(t.Tables.Beneath(table), func(part *catalog.Table) bool { return loose[part.OID] }) {
			t.unordered = append(t.unordered, table)
		}
	}
	return err
}

// UnorderedReads says where the agent took the first rows of a table in an order that earlier cases may have changed.
// It does so whatever ran before, so that a result is the same for any number of workers.
func (db *DB) UnorderedReads(statements tap.Statements) (unjudged []recorder.Unjudged) {
	var queries [][]string
	for sql := range statements.Types {
		queries = append(queries, unorderedLimits(sql)...)
	}
	for _, table := range db.template.unordered {
		if slices.ContainsFunc(queries, func(words []string) bool { return names(words, table.Relation) && !pins(words, table.PrimaryKey()) }) {
			unjudged = append(unjudged, recorder.Unjudged{Reason: "row_order", Message: fmt.Sprintf(
				"The agent read %s with a LIMIT and no ORDER BY, so which rows it got may depend on earlier cases and on --workers. Add an ORDER BY.",
				table.Name())})
		}
	}
	return unjudged
}

// unorderedLimits returns the words of each query or subquery that has a LIMIT or a FETCH FIRST, and no ORDER BY.
func unorderedLimits(sql string) (queries [][]string) {
	type scope struct {
		start            int
		limited, ordered bool
	}
	for _, statement := range sqltext.Split(sql) {
		words := slices.Concat([]string{"", "("}, sqltext.Words(statement, math.MaxInt), []string{")"})
		open := []scope{{}}
		for i, word := range words {
			switch inner := &open[len(open)-1]; {
			case word == "(":
				open = append(open, scope{start: i + 1})
			case word == "LIMIT" || word == "FETCH":
				inner.limited = true
			case word == "ORDER":
				inner.ordered = true
			case word == ")" && len(open) > 1:
				if inner.limited && !inner.ordered && words[inner.start-2] != "EXISTS" {
					queries = append(queries, words[inner.start:i])
				}
				open = open[:len(open)-1]
			}
		}
	}
	return queries
}

func isName(word, name string) bool {
	return word == strings.ToUpper(name) || word == catalog.Quote(name)
}

// names reports whether some words of SQL have a name among them.
func names(words []string, name string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isName(word, name) })
}

// pins reports whether a query sets each column of a key equal to a constant, so that it finds one row at most.
func pins(words, key []string) bool {
	if len(key) == 0 || slices.Contains(words, "OR") || slices.Contains(words, "JOIN") {
		return false
	}
	return !slices.ContainsFunc(key, func(column string) bool {
		for i := range len(words) - 2 {
			if isName(words[i], column) && words[i+1] == "=" && strings.ContainsAny(words[i+2][:1], "$'0123456789") {
				return false
			}
		}
		return true
	})
}
