package workerdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
)

// planDefaults tells the rewind where the answers may be: in what the person updated, and in the case's own row.
// There, a column that is reset only when the person set it would give away that they did not.
func (t *Template) planDefaults(ctx context.Context, conn *pgx.Conn) error {
	answers := t.updates()
	table, id, err := t.ownRow(ctx, conn, answers)
	if err != nil {
		return err
	}
	if table != nil {
		columns := t.columnsSet(table, answers)
		for _, c := range t.History.Cases {
			answers = append(answers, rewind.Answer{Case: c.Case, Table: table, Row: recorder.Fields{id: c.ID}, Columns: columns})
		}
	}
	return t.rewind.PlanDefaults(answers)
}

func (t *Template) updates() (answers []rewind.Answer) {
	for _, c := range t.History.Cases {
		for _, action := range c.Human {
			table, verb, _ := history.RowKind(t.Tables, action.Kind) // an error has made the case invalid already
			if verb != "update" || table.Key() == nil {
				continue
			}
			a := rewind.Answer{Case: c.Case, Table: table, Row: recorder.Fields{}, At: action.At}
			for _, name := range slices.Sorted(maps.Keys(action.Fields)) {
				if slices.Contains(table.Key(), name) {
					a.Row[name] = action.Fields[name]
				} else if action.Fields[name] != nil || slices.Contains(action.Cleared, name) {
					a.Columns = append(a.Columns, name)
				}
			}
			if len(a.Row) == len(table.Key()) {
				answers = append(answers, a)
			}
		}
	}
	return answers
}

// ownRow finds the table and the column that the cases' ids come from. Where the query computes them,
// it is the table in which people only ever updated the row with their case's id.
func (t *Template) ownRow(ctx context.Context, conn *pgx.Conn, updates []rewind.Answer) (*catalog.Table, string, error) {
	cases, err := query.Describe(ctx, conn, t.config.Cases.Query, "id")
	if err != nil {
		return nil, "", err
	}
	id := cases.Columns[slices.Index(cases.Names(), "id")]
	if table := t.Tables.ByOID(id.TableOID); table != nil && table.HoldsRows() {
		if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Number == id.TableAttributeNumber }); i >= 0 {
			return t.Tables.ByOID(table.Root), table.Columns[i].Name, nil
		}
	}
	for _, table := range t.Tables.Tables {
		key := table.Key()
		inTable := func(a rewind.Answer) bool { return a.Table == table }
		elsewhere := func(a rewind.Answer) bool { return inTable(a) && fmt.Sprint(a.Row[key[0]]) != a.Case.ID }
		if len(key) == 1 && slices.ContainsFunc(updates, inTable) && !slices.ContainsFunc(updates, elsewhere) {
			return table, key[0], nil
		}
	}
	return nil, "", nil
}

// columnsSet lists the columns of a table that human sets for any case.
func (t *Template) columnsSet(table *catalog.Table, updates []rewind.Answer) (columns []string) {
	for _, human := range t.History.Queries {
		if human.Query != nil && human.Config.Kind == "db."+table.Name()+".update" {
			columns = append(columns, slices.DeleteFunc(human.Query.Names(), func(name string) bool {
				return name == "case_id" || name == "kind" || name == "fields"
			})...)
		}
	}
	for _, a := range updates {
		if a.Table == table {
			columns = append(columns, a.Columns...)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
