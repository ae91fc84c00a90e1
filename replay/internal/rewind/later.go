package rewind

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

//go:embed later.sql
var laterSQL string

// WarnOfLaterRows looks in the readable tables for rows whose own times say that they
// were made or changed after a case, and that nothing takes back. The cursor must stand
// at the newest of the cases' moments.
func (c Cursor) WarnOfLaterRows(ctx context.Context, conn *pgx.Conn, readable []*catalog.Table) error {
	p := c.plan
	pending, err := c.Pending()
	if err != nil {
		return err
	}
	for _, table := range p.tables.Beneath(readable...) {
		// What the user's own SQL takes back cannot be told.
		if !table.HoldsRows() || table.Own || slices.Contains(p.scripted, table.Root) {
			continue
		}
		seenAt := p.moments
		if p.audited(table) && pending { // its rows are those of one moment; DryRun looks again at the oldest
			p.watched, seenAt = append(p.watched, table), p.moments[len(p.moments)-1:]
		}
		if err := p.lookForLaterRows(ctx, conn, table, seenAt); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) lookForLaterRows(ctx context.Context, conn *pgx.Conn, table *catalog.Table, moments []time.Time) error {
	hiddenBy := p.created[table.Root]
	if created := timeColumn(table, kinds.CreatedNames); created != nil && hiddenBy == nil {
		rows, err := p.countLater(ctx, conn, table, created, nil, moments)
		if err != nil {
			return err
		}
		p.noteLater(table, created, rows, "created", fmt.Sprintf("Add %s: %s under rewind.created", table.Name(), created.Name))
		hiddenBy = created // so that a new row is not counted again as updated
	}
	touched := timeColumn(table, slices.Concat(p.config.Compare.Touch, kinds.TouchNames))
	if touched == nil {
		return nil
	}
	rows, err := p.countLater(ctx, conn, table, touched, hiddenBy, moments)
	if rows > 0 && p.leavesOut(table, touched) {
		p.noteLeftOut(table, touched)
	} else {
		p.noteLater(table, touched, rows, "updated", "Take the updates back with rewind.changes or rewind.sql")
	}
	return err
}

func (p *Plan) noteLater(table *catalog.Table, column *catalog.Column, rows int, verb, remedy string) {
	if rows == 0 || slices.Contains(p.later, column) {
		return
	}
	p.later = append(p.later, column)
	p.markInexact(table)
	count := fmt.Sprintf("%d rows that were", rows)
	if rows == 1 {
		count = "1 row that was"
	}
	p.warn("%s has %s %s after a case (by %s) and that nothing rewinds, so the agent may see the future. "+
		"%s, or leave the table out of role.select.", table.Name(), count, verb, column.Name, remedy)
}

func (p *Plan) countLater(ctx context.Context, conn *pgx.Conn, table *catalog.Table, column, hiddenBy *catalog.Column, at []time.Time) (int, error) {
	var rows int
	sql := fmt.Sprintf(laterSQL, table.SQL(), instant(column), instant(hiddenBy)) + "and " + p.notKept(table)
	if err := conn.QueryRow(ctx, sql, at).Scan(&rows); err != nil {
		return 0, fmt.Errorf("look for rows of %s that are newer than the cases: %w", table.Name(), err)
	}
	return rows, nil
}

// timeColumn returns the first of the named columns that can hold a time, or nil.
func timeColumn(table *catalog.Table, names []string) *catalog.Column {
	for _, name := range names {
		if column := table.Column(name); column != nil && bounds[column.BaseType] != "" {
			return column
		}
	}
	return nil
}

// instant is SQL that reads a time column, or none, as a timestamptz.
func instant(column *catalog.Column) string {
	if column == nil {
		return "null::timestamptz"
	}
	return column.Instant(catalog.Quote(column.Name))
}
