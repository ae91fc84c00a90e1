// Package query runs the SQL that users write in the config, and explains its failures.
package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// AsOwner gives up the superuser's powers until the transaction ends. Users' SQL runs after it.
const AsOwner = "set local role " + snapshot.Owner

// A Select is a user's query that the server has accepted.
type Select struct {
	Place   config.Place
	Columns []pgconn.FieldDescription
	sql     string
}

// Describe checks a query without running it, and that it returns the required columns.
func Describe(ctx context.Context, conn *pgx.Conn, q config.Query, required ...string) (*Select, error) {
	s := &Select{Place: q.Place, sql: Clean(q.SQL)}
	description, err := conn.PgConn().Prepare(ctx, "", s.sql, nil)
	if err != nil {
		return nil, Failed(q.Place, s.sql, err)
	}
	if len(description.ParamOIDs) > 0 {
		return nil, usererr.New("the query has a parameter ($1), and nothing fills it").At(q.Place).Fix("Let it return the rows of all cases")
	}
	s.Columns = description.Fields
	return s, s.checkColumns(required)
}

// Clean puts a user's statement on the case's clock, and makes it fit between parentheses.
func Clean(sql string) string { return sqltext.RewriteClock(sqltext.TrimStatement(sql)) }

func (s *Select) checkColumns(required []string) error {
	names := s.Names()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return usererr.New("the query returns two columns named %q", name).At(s.Place).Fix("Give each its own name with: as …")
		}
	}
	for _, name := range required {
		if !slices.Contains(names, name) {
			return usererr.New("the query returns no column %q (it has %s)", name, strings.Join(names, ", ")).At(s.Place).
				Fix("Name one with: select … as %q, …", name)
		}
	}
	return nil
}

// From is the query as a FROM item named q.
func (s *Select) From() string { return "(\n" + s.sql + "\n) q" }

// Names lists the query's columns.
func (s *Select) Names() []string {
	names := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		names[i] = column.Name
	}
	return names
}

// Has reports whether the query returns a column.
func (s *Select) Has(name string) bool { return slices.Contains(s.Names(), name) }

// Type is the OID of the type of a column that the query has.
func (s *Select) Type(name string) uint32 {
	return s.Columns[slices.Index(s.Names(), name)].DataTypeOID
}

// Moment is SQL that reads a column as an instant. A number counts Unix
// seconds, and a time with no zone is in the source's.
func (s *Select) Moment(name string) string {
	column := "q." + catalog.Quote(name)
	switch s.Type(name) {
	case pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float8OID:
		return "to_timestamp(" + column + ")"
	}
	return column + "::timestamptz"
}

// Failed explains an error from running the query.
func (s *Select) Failed(err error) error { return Failed(s.Place, "", err) }

// Failed explains an error from a user's SQL. Given the text that was sent, it quotes the offending line.
func Failed(place config.Place, sql string, err error) error {
	refusal := Refusal(err)
	if refusal == nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	remedy := "Try the query in psql on the source, and correct it in the config"
	if refusal.Hint != "" {
		remedy = strings.TrimSuffix(refusal.Hint, ".")
	}
	return usererr.New("the query failed: %s", refusal.Message).At(place).Fix("%s%s", excerpt(sql, int(refusal.Position)), remedy)
}

// excerpt shows the line that holds a position, which counts characters from 1.
func excerpt(sql string, position int) string {
	characters := []rune(sql)
	if position < 1 || position > len(characters) {
		return ""
	}
	before := string(characters[:position-1])
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ := strings.Cut(string(characters[position-1:]), "\n")
	return fmt.Sprintf("    %s%s\n    %s^\n", before, after, strings.Repeat(" ", len([]rune(before))))
}

// Refusal returns the server's objection to a statement or its data. It is nil
// when the server itself is in trouble, for which neither the config nor the history is to blame.
func Refusal(err error) *pgconn.PgError {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	switch refusal.Code[:2] {
	case "08", "53", "57", "58", "XX": // connection, resources, shutdown, system, internal
		return nil
	}
	return refusal
}
