// Package changes is "from: changes": it reads what a person did to rows from the changes that the rewind takes back.
//
// It walks back from today in memory, so a trail that keeps only old values will do: what a change
// left behind is what the next one found, or else what the row holds now.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// A Project is what the actions are read from.
type Project struct {
	Config  *config.Config
	Tables  *catalog.Catalog
	History *history.History
	Links   []catalog.Link
	Past    Past
	Stamps  func(*catalog.Table) past.Stamps
	// May reports whether the agent's role may insert, update or delete.
	May func(verb string, table *catalog.Table) bool
}

// Past is the rewind's plan.
type Past interface {
	Changes(after, until time.Time) iter.Seq2[past.Change, error]
	Source(*catalog.Table) past.Source
}

// A reader serves one source.
type reader struct {
	Project
	source *history.Supplied
	rows   *rows
	// judged are the tables whose changes become actions, and leading those from which a subject can be reached.
	judged, leading map[*catalog.Table]bool
	cases           map[subject][]*history.Case
	about           map[*catalog.Table]bool
	// cascades holds the other tables that a delete reaches, with what it does to them. The agent's would do the same.
	cascades map[*catalog.Table]past.Op
	// waiting holds the steps whose owners are not yet looked up.
	waiting []step
	nets    map[*history.Case][]*net
	windows windows
}

// Supply adds a source's actions to the cases. The database must not have been rewound, and conn must be in no transaction.
func Supply(ctx context.Context, conn *pgx.Conn, p Project, source *history.Supplied) error {
	r := &reader{
		Project: p, source: source, rows: newRows(conn), windows: windowsOf(p.History.Cases),
		judged: map[*catalog.Table]bool{}, about: map[*catalog.Table]bool{},
		cases: map[subject][]*history.Case{}, nets: map[*history.Case][]*net{},
	}
	for _, step := range []func(context.Context) error{r.findSubjects, r.chooseTables, r.walk, r.readCreated, r.addActions} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%s: %w", source.Query.Place, err)
		}
	}
	if len(r.judged) > 0 && source.Selected == 0 && !source.Config.Optional {
		r.warn("no change falls in the window of a chosen case, so it seems that people changed no row. Check about and cases.until.")
	}
	return nil
}

// Links are the foreign keys, and what the config adds to them.
func Links(ctx context.Context, conn *pgx.Conn, cfg *config.Config, tables *catalog.Catalog) ([]catalog.Link, error) {
	links, err := tables.ForeignKeys(ctx, conn)
	if err != nil {
		return nil, err
	}
	for _, human := range cfg.Human {
		for _, path := range slices.Sorted(maps.Keys(human.Links)) {
			from, column, fromErr := tables.FindColumn(path)
			to, target, toErr := tables.FindColumn(human.Links[path])
			if err := cmp.Or(fromErr, toErr); err != nil {
				return nil, usererr.New("links: %w", err).At(human.Query.Place).Fix("Write each as in: disputes.order_id: orders.id")
			}
			links = append(links, catalog.Link{From: from, To: to, Columns: []string{column}, Targets: []string{target}})
		}
	}
	return links, nil
}

func (r *reader) warn(format string, args ...any) {
	r.History.Warnings = append(r.History.Warnings, r.source.Query.Place.Path+": "+fmt.Sprintf(format, args...))
}

func (r *reader) findSubjects(context.Context) error {
	about := r.source.Config.About
	columns := slices.Sorted(maps.Keys(about))
	for _, column := range columns {
		table, err := r.Tables.Find(about[column])
		if err == nil && len(table.Key()) != 1 {
			err = fmt.Errorf("%s has no key of one column", table.Name())
		}
		if err != nil {
			return usererr.New("about.%s: %w", column, err).Fix("Name the table whose key that column of the case holds")
		}
		r.about[table] = true
		for _, c := range r.History.Cases {
			if key, given := r.source.Subjects[c.ID][column]; given {
				r.cases[subject{table, key}] = append(r.cases[subject{table, key}], c)
			}
		}
	}
	for _, c := range r.History.Cases {
		if c.Until.IsZero() {
			r.source.Invalidate(c, "the case has no time in cases.until, so nothing tells which changes were the person's. "+
				"Leave open cases out of cases.query")
		} else if len(r.source.Subjects[c.ID]) == 0 {
			why := "the case has no " + strings.Join(columns, " or ") + ", so nothing tells which rows the person changed"
			c.Doubts = append(c.Doubts, recorder.Doubt{Table: about[columns[0]], Key: recorder.Fields{}, Why: why})
		}
	}
	r.leading = leadingTo(r.about, r.Links)
	return nil
}

func (r *reader) chooseTables(context.Context) error {
	tables, err := r.named()
	if err != nil {
		return usererr.New("tables: %w", err).Fix("List tables of the source")
	}
	if len(tables) == 0 {
		r.warn("the role may write no table, so no change is read. List tables under role.update, or under tables.")
		return nil
	}
	for _, table := range tables {
		switch {
		case !r.leading[table] && r.source.Config.Tables != nil:
			return usererr.New("no foreign key leads from %s to a table in about", table.Name()).
				Fix("Say how its rows belong, as in: links: {%s.order_id: orders.id}", table.Name())
		case !r.leading[table]:
			r.warn("no foreign key leads from %s to a table in about, so what people did to it is not read. Add it under links.", table.Name())
		case r.Past.Source(table) != "":
			r.judged[table] = true
		case r.Stamps(table).Created != nil && table.Key() != nil:
			r.judged[table] = true
			if r.May("update", table) || r.May("delete", table) {
				r.warn("only the new rows of %s are known, as no audit trail, recording or backup has its changes.", table.Name())
			}
		default:
			r.warn("no audit trail, recording or backup has the changes to %s, so what people did to it is not read.", table.Name())
		}
	}
	if len(r.judged) == 0 {
		return usererr.New("there is no table that belongs to the subject and whose changes are known").
			Fix("Add rewind.changes, rewind.recorded or rewind.backups, and list the tables under tables or let the role write them")
	}
	r.findCascades()
	return nil
}

// named defaults to the tables that the role may write.
func (r *reader) named() (tables []*catalog.Table, err error) {
	if r.source.Config.Tables == nil {
		tables = slices.DeleteFunc(slices.Clone(r.Tables.Tables), func(t *catalog.Table) bool {
			return !r.May("insert", t) && !r.May("update", t) && !r.May("delete", t)
		})
	}
	for _, name := range r.source.Config.Tables {
		if strings.Contains(name, "*") && len(r.Tables.Match(name)) > 0 {
			tables = append(tables, slices.DeleteFunc(r.Tables.Match(name), func(t *catalog.Table) bool { return !r.leading[t] })...)
			continue
		}
		table, err := r.Tables.Find(name)
		if err != nil {
			return nil, err
		}
		tables = append(tables, r.Tables.Beneath(r.Tables.ByOID(table.Root))...)
	}
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !t.HoldsRows() || t.Own || t.Root != t.OID }), nil
}

// hasQuery reports whether the config has a query for such changes, which then wins.
func (r *reader) hasQuery(table *catalog.Table, op past.Op) bool {
	return slices.ContainsFunc(r.Config.Human, func(h config.Human) bool { return h.Kind == kinds.Row(table.Name(), string(op)) })
}
