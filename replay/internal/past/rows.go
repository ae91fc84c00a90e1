package past

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A Copy is one table as it was at some moment.
type Copy struct {
	Moment
	Rows *Rows
}

// Rows are a table's rows in the store's session. They are text, which any former type of a column fits.
type Rows struct {
	// SQL is the relation, and Columns has an expression on it for each column, with %s for the relation's alias.
	SQL     string
	Columns map[string]string
	// Count is the number of rows that were loaded.
	Count     int64
	temporary bool
}

func today(table *catalog.Table) *Rows {
	rows := &Rows{SQL: table.SQL(), Columns: map[string]string{}}
	if table.Kind == "r" {
		rows.SQL = "only " + rows.SQL
	}
	for _, column := range table.Columns {
		text := "%s." + strings.ReplaceAll(catalog.Quote(column.Name), "%", "%%") + "::text"
		if column.BaseType == pgtype.BoolOID { // as COPY spells it
			text = "left(" + text + ", 1)"
		}
		if !column.Generated {
			rows.Columns[column.Name] = text
		}
	}
	return rows
}

func (r *Rows) column(alias, name string) string {
	return "(" + fmt.Sprintf(r.Columns[name], alias) + ` collate "C")`
}

func (r *Rows) names() []string { return slices.Sorted(maps.Keys(r.Columns)) }

// NewRows makes an empty table for rows with these columns.
func (s *Store) NewRows(ctx context.Context, columns []string) (*Rows, error) {
	s.temporaries++
	rows := &Rows{SQL: fmt.Sprintf("pg_temp.replaydiff_rows_%d", s.temporaries), Columns: map[string]string{}, temporary: true}
	for _, name := range columns {
		rows.Columns[name] = "%s." + strings.ReplaceAll(catalog.Quote(name), "%", "%%")
	}
	_, err := s.Conn.Exec(ctx, fmt.Sprintf("create table %s (%s)", rows.SQL, catalog.Each(columns, `%s text collate "C"`, ", ")))
	return rows, err
}

// Load adds to such a table, from COPY's text format in some encoding.
func (s *Store) Load(ctx context.Context, rows *Rows, columns []string, encoding string, data io.Reader) error {
	sql := fmt.Sprintf("copy %s (%s) from stdin (encoding %s)", rows.SQL, catalog.Each(columns, "%s", ", "), catalog.Quote(encoding))
	tag, err := s.Conn.PgConn().CopyFrom(ctx, data, sql)
	rows.Count += tag.RowsAffected()
	return err
}

// Drop frees the disk that the rows of [Store.NewRows] take.
func (s *Store) Drop(ctx context.Context, rows *Rows) error {
	if !rows.temporary {
		return nil
	}
	_, err := s.Conn.Exec(ctx, "drop table if exists "+rows.SQL)
	return err
}

// Values is SQL for a [Change]'s values, given SQL for the text of each column.
func Values(table *catalog.Table, columns []string, text func(column string) string) string {
	values := make([]string, len(columns))
	for i, name := range columns {
		column := table.Column(name)
		value := text(name) + "::" + column.Type
		if column.BaseType == pgtype.JSONOID || column.BaseType == pgtype.JSONBOID {
			value += "::text"
		}
		values[i] = value + " as " + catalog.Quote(name)
	}
	return "(select to_jsonb(replaydiff_row.*) from (select " + strings.Join(values, ", ") + ") replaydiff_row)"
}
