package pgproxy

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/secret"
	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed columns.sql
var columnsSQL string

// What an event shows of a result, and all the events of a trial together.
const (
	maxRows         = 5
	maxColumns      = 40
	maxValueText    = 200 // characters
	maxTimelineRows = 128 << 10
	// maxValueBytes of a value are kept until it is shown, so that a secret is known by more than what is shown.
	maxValueBytes = 1 << 10
)

const withheld = "[withheld]"

// LearnSecrets finds the database's columns that are named like secrets, so that they are withheld under any alias.
func (p *Proxy) LearnSecrets(ctx context.Context, conn *pgx.Conn) error {
	var origin Origin
	var c secret.Column
	var rowType, arrayType uint32
	// A whole row comes without the names of its columns.
	secrets, types := map[Origin]bool{}, map[uint32]bool{}
	rows, _ := conn.Query(ctx, columnsSQL) // ForEachRow reports the error
	if _, err := pgx.ForEachRow(rows, []any{&origin.Table, &origin.Column, &c.Name, &c.Category, &c.Bytes, &rowType, &arrayType}, func() error {
		if c.Likely() {
			secrets[origin], types[rowType], types[arrayType] = true, true, true
			types[pgtype.RecordOID], types[pgtype.RecordArrayOID] = true, true
		}
		return nil
	}); err != nil {
		return fmt.Errorf("read the names of the columns: %w", err)
	}
	p.statements.mu.Lock()
	defer p.statements.mu.Unlock()
	p.statements.secrets, p.statements.secretTypes = secrets, types
	return nil
}

func shorten(row []*string) []*string {
	row = slices.Clone(row[:min(len(row), maxColumns)])
	for i, value := range row {
		if value != nil && len(*value) > maxValueBytes {
			row[i] = new(strings.Clone((*value)[:maxValueBytes]))
		}
	}
	return row
}

// show returns as much of a result as the timeline has room for, or nil if it has no rows.
func (l *statementLog) show(r *result) *recorder.Rows {
	if l == nil || r == nil || r.count == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	rows := &recorder.Rows{Columns: []string{}, Values: [][]*string{}, MoreRows: r.count}
	if l.shownBytes >= maxTimelineRows || len(r.first) == 0 {
		return rows
	}
	for i, c := range r.columns[:len(r.first[0])] {
		rows.Columns = append(rows.Columns, cut(c.name, maxValueText))
		l.shownBytes += len(c.name) + len(`"",`)
		if r.withhold(i, l.secrets[c.origin] || l.secretTypes[c.oid]) {
			rows.Withheld = append(rows.Withheld, rows.Columns[i])
		}
	}
	rows.MoreColumns = len(r.columns) - len(rows.Columns)
	for _, row := range r.first {
		for i, value := range row {
			if l.shownBytes += len("null,"); value != nil {
				row[i] = new(cut(*value, maxValueText))
				l.shownBytes += len(*row[i])
			}
		}
		rows.Values, rows.MoreRows = append(rows.Values, row), rows.MoreRows-1
		if l.shownBytes >= maxTimelineRows {
			break
		}
	}
	return rows
}

// withhold overwrites a column's values if it is known for a secret, or looks like one.
func (r *result) withhold(index int, known bool) bool {
	c := r.columns[index]
	sampled := secret.Column{Name: c.name, Category: category(c.oid), Bytes: c.oid == pgtype.ByteaOID}
	for _, row := range r.first {
		if row[index] != nil {
			sampled.Samples = append(sampled.Samples, *row[index])
		}
	}
	if len(sampled.Samples) == 0 || !known && !sampled.Possible() && !slices.ContainsFunc(sampled.Samples, secret.Inside) {
		return false
	}
	for _, row := range r.first {
		if row[index] != nil {
			row[index] = new(withheld)
		}
	}
	return true
}

// category is pg_type.typcategory, as far as the rule for secrets tells types apart.
func category(oid uint32) string {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		return "N"
	case pgtype.BoolOID:
		return "B"
	case pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID, pgtype.TimeOID, pgtype.IntervalOID:
		return "D"
	}
	return "S"
}
