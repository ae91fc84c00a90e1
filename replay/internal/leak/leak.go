// Package leak finds out whether the agent could read the person's answer in the rewound copy.
package leak

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role"
)

// A Check is planned once, and run for each case. There is a leak if:
//
//  1. a human query still returns rows for the case, and each field comes straight from a readable column;
//  2. a row is already as the human left it, or is not there for them to change; or
//  3. the input holds a message from after the case began.
type Check struct {
	// Unchecked lists the human queries that neither of the first two rules covers.
	Unchecked []recorder.Unchecked

	role     *role.Role
	tables   *catalog.Catalog
	config   *config.Config
	restores func(table *catalog.Table, column string) bool
	// stillThere holds the query for rule 1, for the human queries that it covers.
	stillThere map[*history.HumanQuery]string
}

// A probe is a query that is true when there is a leak.
type probe struct {
	human   *history.HumanQuery
	kind    string
	sql     string
	args    []any
	message string
}

// A Project is what a check is planned from.
type Project struct {
	Config  *config.Config
	Tables  *catalog.Catalog
	Role    *role.Role
	History *history.History
	// Restores reports whether the rewind takes changes to a column back.
	Restores func(table *catalog.Table, column string) bool
}

// Plan finds the rule that covers each human query.
func Plan(ctx context.Context, conn *pgx.Conn, p Project) (*Check, error) {
	h, tables := p.History, p.Tables
	l := &Check{role: p.Role, tables: tables, config: p.Config, restores: p.Restores, stillThere: map[*history.HumanQuery]string{}}
	for _, source := range h.Supplied { // rule 2 covers their rows
		if !checked(&source.HumanQuery) {
			l.Unchecked = append(l.Unchecked, recorder.Unchecked{Source: source.Query.Place.Path, Reason: "leak_check is false"})
		}
	}
	for _, human := range h.Queries {
		reason := l.whyNotStraight(human)
		if !checked(human) {
			reason = "leak_check is false"
		} else if l.coversRows(human) && reason != "" {
			continue
		}
		if reason != "" {
			l.Unchecked = append(l.Unchecked, recorder.Unchecked{Source: human.Query.Place.Path, Reason: reason, Unreadable: l.unreadable(human)})
			continue
		}
		// The id is compared in the column's own type, so that an index can serve.
		l.stillThere[human] = "select exists (select from " + human.Query.From() + " where q.case_id = $1)"
		i := slices.IndexFunc(h.Cases, func(c *history.Case) bool { return slices.Contains(c.Queries, human) })
		if i < 0 {
			continue
		}
		if _, err := query.Plan(ctx, conn, tables, l.stillThere[human], pgx.QueryExecModeExec, h.Cases[i].ID); err != nil {
			return nil, human.Query.Failed(err)
		}
	}
	return l, nil
}

// Queries lists the SQL that the check runs, whose tables must keep their rows.
func (l *Check) Queries() []string { return slices.Collect(maps.Values(l.stillThere)) }

func checked(human *history.HumanQuery) bool {
	return human.Config.LeakCheck == nil || *human.Config.LeakCheck
}

// whyNotStraight says why rule 1 cannot cover a human query, or nothing if it can.
func (l *Check) whyNotStraight(human *history.HumanQuery) string {
	fields := slices.DeleteFunc(human.Query.Names(), func(name string) bool {
		return name == "case_id" || name == "kind" || name == "at" && human.Dates(l.tables, human.Config.Kind)
	})
	if len(fields) == 0 {
		fields = []string{"case_id"} // that there is a row at all is the answer
	}
	for _, field := range human.Query.Columns {
		if !slices.Contains(fields, field.Name) {
			continue
		}
		table := l.tables.ByOID(field.TableOID)
		i := -1
		if table != nil {
			i = slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Number == field.TableAttributeNumber })
		}
		if i < 0 {
			return fmt.Sprintf("its field %s is computed", field.Name)
		}
		if column := table.Columns[i].Name; !slices.Contains(l.role.Reads(table), column) {
			return fmt.Sprintf("it reads %s.%s, which the role cannot", table.Name(), column)
		}
	}
	return ""
}

// unreadable reports whether every field of a human query comes straight from a table of which the role can read nothing.
func (l *Check) unreadable(human *history.HumanQuery) bool {
	for _, field := range human.Query.Columns {
		if table := l.tables.ByOID(field.TableOID); table == nil || len(l.role.Reads(table)) > 0 {
			return false
		}
	}
	return true
}

// coversRows reports whether rule 2 applies to all of a human query.
func (l *Check) coversRows(human *history.HumanQuery) bool {
	table, verb, _ := history.RowKind(l.tables, human.Config.Kind) // checked when the history was read
	return (verb == "update" || verb == "delete") && !human.Query.Has("kind") && len(table.PrimaryKey()) > 0 && len(l.role.Reads(table)) > 0
}

// Run returns the case's leaks. A probe that fails counts as one.
func (l *Check) Run(ctx context.Context, conn *pgx.Conn, c *history.Case) (leaks []recorder.Problem, err error) {
	if leaks, err = l.laterMessage(ctx, conn, c); err != nil {
		return nil, err
	}
	for _, p := range l.probes(c) {
		var leaked bool
		err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: "begin read only; " + query.AsOwner}, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, p.sql, p.args...).Scan(&leaked)
		})
		place := p.human.Query.Place.Path
		if refusal := query.Refusal(err); refusal != nil {
			leaked, p.message = true, fmt.Sprintf("The leak check of %s failed on the case's copy: %s.", place, refusal.Message)
		} else if err != nil {
			return nil, fmt.Errorf("check %s for leaks: %w", place, err)
		}
		leak := recorder.Problem{Code: recorder.Leak, Kind: p.kind, Subject: place, Message: p.message}
		if leaked && !slices.Contains(leaks, leak) {
			leaks = append(leaks, leak)
		}
	}
	return leaks, nil
}

func (l *Check) probes(c *history.Case) []probe {
	var probes []probe
	for i, action := range c.Human {
		human := c.Queries[i]
		if sql := l.stillThere[human]; sql != "" && !slices.Contains(c.Queries[:i], human) {
			probes = append(probes, probe{human, action.Kind, sql, []any{c.ID}, fmt.Sprintf(
				"The agent could read the person's answer: %s still returns rows for this case after the rewind. "+
					"Take them back under rewind, or leave their table out of role.select.", human.Query.Place.Path)})
		}
		if checked(human) {
			probes = append(probes, l.rowProbes(c, i)...)
		}
	}
	return probes
}
