package changes

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

//go:embed defaults.sql
var defaultsSQL string

// guessBefore stands in for a row that is newer than the last backup. The columns that the agent
// may set by name, or that people changed in other cases, are taken to have had their defaults.
func (r *reader) guessBefore(ctx context.Context, c *history.Case, s step, after recorder.Fields) (recorder.Fields, error) {
	table := s.row.table
	columns := r.granted(table)
	if columns == nil {
		columns = r.changedElsewhere(table)
		r.doubt(c, s, "was made and then changed "+s.Between+", so what the person set in it is a guess")
	}
	rows, _ := r.rows.conn.Query(ctx, defaultsSQL, table.OID) // CollectRows reports the error
	defaults, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Name, SQL string }])
	if err != nil {
		return nil, err
	}
	before := after
	for _, d := range defaults {
		if !slices.Contains(columns, d.Name) {
			continue
		}
		var value recorder.Fields
		sql := fmt.Sprintf("select jsonb_build_object($1::text, (%s)::%s)", d.SQL, table.Column(d.Name).Type)
		if err := r.rows.conn.QueryRow(ctx, sql, d.Name).Scan(&value); err != nil {
			return nil, err
		}
		before = overlay(before, value)
	}
	return before, nil
}

func (r *reader) granted(table *catalog.Table) (columns []string) {
	for _, grant := range r.Config.Role.Update {
		if named, _ := r.Tables.Find(grant.Table); named == table { // a pattern has no columns
			columns = append(columns, grant.Columns...)
		}
	}
	return columns
}

func (r *reader) changedElsewhere(table *catalog.Table) (columns []string) {
	for _, nets := range r.nets {
		for _, n := range nets {
			if s := n.steps[0]; s.row.table == table && s.Op == past.Update {
				columns = slices.AppendSeq(columns, maps.Keys(s.Old))
			}
		}
	}
	return columns
}
