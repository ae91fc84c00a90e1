// Package leak finds out whether the agent could read the person's answer in the rewound copy.
package leak

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role"
)

// A Check is planned once, and run for each case. There is a leak if:
//
//  1. a human query still returns rows for the case, and each field comes straight from a readable column; or
//  2. a readable row already holds the human's update.
type Check struct {
	// Unchecked lists the human queries that neither rule covers.
	Unchecked []recorder.Unchecked

	role   *role.Role
	tables *catalog.Catalog
	touch  []string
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

// Plan finds the rule that covers each human query. touch is the config's compare.touch.
func Plan(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, r *role.Role, h *history.History, touch []string) (*Check, error) {
	l := &Check{role: r, tables: tables, touch: touch, stillThere: map[*history.HumanQuery]string{}}
	for _, human := range h.Queries {
		reason := l.whyNotStraight(human)
		if !checked(human) {
			reason = "leak_check is false"
		} else if l.coversUpdates(human) && reason != "" {
			continue
		}
		if reason != "" {
			l.Unchecked = append(l.Unchecked, recorder.Unchecked{Source: human.Query.Place.Path, Reason: reason})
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

// coversUpdates reports whether rule 2 applies to all of a human query.
func (l *Check) coversUpdates(human *history.HumanQuery) bool {
	table, verb, _ := history.RowKind(l.tables, human.Config.Kind) // checked when the history was read
	return verb == "update" && !human.Query.Has("kind") && len(table.PrimaryKey()) > 0 && len(l.role.Reads(table)) > 0
}

// Run returns the case's leaks. A probe that fails counts as one.
func (l *Check) Run(ctx context.Context, conn *pgx.Conn, c *history.Case) (leaks []recorder.Problem, err error) {
	for _, p := range l.probes(c) {
		var leaked bool
		err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: "begin read only; " + query.AsOwner}, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, p.sql, p.args...).Scan(&leaked)
		})
		place := p.human.Query.Place.Path
		if refusal := query.Refusal(err); refusal != nil {
			leaked, p.message = true, fmt.Sprintf("The leak check of %s failed on the staged copy: %s.", place, refusal.Message)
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
		if p, ok := l.alreadyUpdated(human, action, c.At); ok && checked(human) {
			probes = append(probes, p)
		}
	}
	return probes
}

// alreadyUpdated is rule 2.
func (l *Check) alreadyUpdated(human *history.HumanQuery, action recorder.Action, at time.Time) (probe, bool) {
	table, verb, _ := history.RowKind(l.tables, action.Kind) // an error has made the case invalid already
	if verb != "update" || len(table.PrimaryKey()) == 0 {
		return probe{}, false
	}
	key := table.PrimaryKey()
	values := slices.DeleteFunc(slices.Sorted(maps.Keys(action.Fields)), func(name string) bool {
		return action.Fields[name] == nil || slices.Contains(key, name) || !slices.Contains(l.role.Reads(table), name)
	})
	if len(values) == 0 {
		return probe{}, false
	}
	conditions := []string{catalog.Each(key, "t.%[1]s = h.%[1]s", " and ")}
	for _, name := range values {
		conditions = append(conditions, l.holdsValue(table.Column(name)))
	}
	sql := fmt.Sprintf("select exists (select from %s t, %s, (select $2::timestamptz as at) c where %s)",
		table.SQL(), table.Record(1, "h", slices.Concat(key, values)), strings.Join(conditions, " and "))
	return probe{human, action.Kind, sql, []any{action.Fields, at}, fmt.Sprintf(
		"The agent could read the person's answer: the row of %s already holds their update (%s) after the rewind. "+
			"Take it back with rewind.changes or rewind.sql.", table.Name(), strings.Join(values, ", "))}, true
}

// holdsValue is the condition that a column of the row t gives away the human's value in h, in the case c.
// A time seldom does so exactly: the history's was taken a moment apart from the row's, and a later write moves updated_at on.
func (l *Check) holdsValue(column *catalog.Column) string {
	condition := "to_jsonb(t.%[1]s) = to_jsonb(h.%[1]s)" // not every type has an equals operator
	switch {
	case column.BaseType != pgtype.TimestampOID && column.BaseType != pgtype.TimestamptzOID:
	case kinds.Touched(l.touch, column.Name, time.Time{}):
		condition += " or t.%[1]s > c.at"
	default:
		condition += " or t.%[1]s > c.at and t.%[1]s between h.%[1]s - interval '1 minute' and h.%[1]s + interval '1 minute'"
	}
	return fmt.Sprintf("("+condition+")", catalog.Quote(column.Name))
}
