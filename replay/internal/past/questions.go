package past

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// instant is SQL for a stamp of the row r. It is empty if the rows have no such column.
func (r *Rows) instant(column *catalog.Column) string {
	if r == nil || column == nil || r.Columns[column.Name] == "" {
		return ""
	}
	return column.Instant(r.column("r", column.Name) + "::" + column.Type)
}

// Newest returns the latest stamp in some rows of a table, up to a limit.
func (s *Store) Newest(ctx context.Context, table *catalog.Table, rows *Rows, limit time.Time) (newest time.Time, found bool, err error) {
	stamps := s.stamps(table)
	for _, instant := range []string{rows.instant(stamps.Created), rows.instant(stamps.Touched)} {
		if instant == "" {
			continue
		}
		var stamp pgtype.Timestamptz
		sql := fmt.Sprintf("select max(at) from (select %s as at from %s r offset 0) stamps where at <= $1", instant, rows.SQL)
		if err := s.Conn.QueryRow(ctx, sql, limit).Scan(&stamp); err != nil && !isBadValue(err) {
			return newest, false, err
		}
		if stamp.Time.After(newest) {
			newest = stamp.Time
		}
	}
	return newest, !newest.IsZero(), nil
}

// HasCreated reports whether a table's rows say when they were made.
func (s *Store) HasCreated(table *catalog.Table) bool { return s.stamps(table).Created != nil }

// MadeBy stands in for a copy that lacks a table. It has the rows of the table's oldest copy that say that they existed at a moment.
func (s *Store) MadeBy(ctx context.Context, table *catalog.Table, at time.Time) (*Rows, error) {
	later := s.Oldest(table).Rows
	rows, err := s.NewRows(ctx, later.names())
	created := later.instant(s.stamps(table).Created)
	if err != nil || created == "" {
		return rows, err
	}
	var values []string
	for _, name := range later.names() {
		values = append(values, later.column("r", name))
	}
	sql := fmt.Sprintf("insert into %s select %s from %s r where %s <= $1", rows.SQL, strings.Join(values, ", "), later.SQL, created)
	tag, err := s.Conn.Exec(ctx, sql, at)
	rows.Count = tag.RowsAffected()
	return rows, err
}

// Likeness is the share of some rows that a table's oldest copy has too, by the columns of the same name. Most must have one.
func (s *Store) Likeness(ctx context.Context, table *catalog.Table, rows *Rows) (share float64, err error) {
	later := s.Oldest(table).Rows
	shared := slices.DeleteFunc(rows.names(), func(name string) bool { return later.Columns[name] == "" })
	if len(shared)*2 <= len(rows.Columns) {
		return 0, nil
	}
	digest := func(of *Rows) string {
		values := make([]string, len(shared))
		for i, name := range shared {
			values[i] = of.column("r", name)
			if column := table.Column(name); column != nil && column.BaseType == pgtype.TimestamptzOID { // its text depends on the zone
				values[i] += "::timestamptz"
			}
		}
		return fmt.Sprintf("select md5(row(%s)::text) from %s r", strings.Join(values, ", "), of.SQL)
	}
	sql := fmt.Sprintf("select count(*)::float8 / greatest($1::bigint, 1) from (%s intersect %s) alike", digest(rows), digest(later))
	if err := s.Conn.QueryRow(ctx, sql, rows.Count).Scan(&share); err != nil && !isBadValue(err) {
		return 0, err
	}
	return share, nil
}
