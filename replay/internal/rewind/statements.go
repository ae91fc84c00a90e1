package rewind

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A statement is an entry of rewind.sql.
type statement struct {
	place config.Place
	sql   string
	// parameters names what fills $1, $2 and so on.
	parameters []string
}

func newStatement(q config.Query) statement {
	s := statement{place: q.Place}
	// Each use is a parameter of its own, so that @case_id can be a number here and text there.
	s.sql = sqltext.ReplaceNamed(query.Clean(q.SQL), func(name string) (string, bool) {
		format, known := map[string]string{"at": "($%d::timestamptz)", "case_id": "($%d)"}[name]
		if !known {
			return "", false
		}
		s.parameters = append(s.parameters, name)
		return fmt.Sprintf(format, len(s.parameters)), true
	})
	return s
}

// arguments are text, which Postgres reads as whatever type the statement needs.
func (s statement) arguments(c recorder.Case) []any {
	arguments := []any{pgx.QueryExecModeExec}
	for _, name := range s.parameters {
		if name == "at" {
			arguments = append(arguments, c.At.Format(time.RFC3339Nano))
		} else {
			arguments = append(arguments, c.ID)
		}
	}
	return arguments
}

// planStatements checks rewind.sql on one case, and notes the tables that it writes.
func (p *Plan) planStatements(ctx context.Context, conn *pgx.Conn, sample recorder.Case) error {
	for _, q := range p.config.Rewind.SQL {
		s := newStatement(q)
		p.statements = append(p.statements, s)
		if _, err := conn.PgConn().Prepare(ctx, "", s.sql, nil); err != nil {
			return query.Failed(s.place, s.sql, err)
		}
		verb := sqltext.Words(s.sql, 1)
		if len(verb) == 0 || slices.Contains([]string{"DO", "CALL"}, verb[0]) {
			continue // these have no plan
		}
		written, err := query.Plan(ctx, conn, p.tables, s.sql, s.arguments(sample)...)
		if err != nil {
			return query.Failed(s.place, "", err)
		}
		for _, table := range written {
			p.trimmed(table)
			p.scripted = append(p.scripted, table.Root)
		}
	}
	return nil
}

func (p *Plan) runStatements(ctx context.Context, conn *pgx.Conn, c recorder.Case) error {
	if len(p.statements) == 0 {
		return nil
	}
	var last statement
	_, err := writeOldRows(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, query.AsOwner); err != nil {
			return err
		}
		for _, last = range p.statements {
			if _, err := tx.Exec(ctx, last.sql, last.arguments(c)...); err != nil {
				return err
			}
		}
		return nil
	})
	if query.Refusal(err) != nil {
		return fmt.Errorf("%w: %w", ErrHistory, query.Failed(last.place, "", err))
	}
	return err
}
