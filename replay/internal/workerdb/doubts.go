package workerdb

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/doubt"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/history/changes"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
)

// supplyChanges gives the cases the actions of each "from: changes". The rows must be as they were copied.
func (t *Template) supplyChanges(ctx context.Context, conn *pgx.Conn) (err error) {
	if t.links, err = changes.Links(ctx, conn, t.config, t.Tables); err != nil {
		return err
	}
	project := changes.Project{
		Config: t.config, Tables: t.Tables, History: t.History, Links: t.links,
		Past: t.rewind, Stamps: rewind.Stamps(t.config, t.Tables), May: t.role.May,
	}
	for _, source := range t.History.Supplied {
		if source.Config.From != config.FromChanges {
			continue
		}
		if err := changes.Supply(ctx, conn, project, source); err != nil {
			return err
		}
	}
	return nil
}

func (t *Template) indexDoubts(ctx context.Context, conn *pgx.Conn) (err error) {
	project := doubt.Project{
		Tables: t.Tables, Links: t.links, Readable: t.role.Readable(), Past: t.rewind, May: t.role.May,
		Stamps: rewind.Stamps(t.config, t.Tables), Touch: t.config.Compare.Touch,
		Oldest: t.History.Cases[len(t.History.Cases)-1].At, Described: map[*catalog.Table]bool{},
	}
	if project.OwnTable, project.OwnColumn, err = t.ownRow(ctx, conn, t.updates()); err != nil {
		return err
	}
	for _, c := range t.History.Cases {
		for _, action := range c.Human {
			if table, _, _ := history.RowKind(t.Tables, action.Kind); table != nil { // an error has made the case invalid already
				project.Described[table] = true
			}
		}
	}
	t.doubts, err = doubt.NewIndex(ctx, conn, project)
	return err
}

// Doubts says which of the rows that were read in the present case may not be as they were. With any problem, the case is invalid.
func (db *DB) Doubts(ctx context.Context, reads doubt.Reads) ([]recorder.Doubt, []recorder.Problem, error) {
	if db.rewound == nil {
		return nil, nil, nil
	}
	return db.rewound.Find(ctx, db.conn, reads)
}

// Knows reports whether a source has the changes to a table, or to all beneath a view, and whether its rows say when they changed.
func (t *Template) Knows(name string) (changes, dates bool) {
	table, err := t.Tables.Find(name)
	if err != nil {
		return false, false
	}
	unknown := func(beneath *catalog.Table) bool { return beneath.HoldsRows() && t.rewind.Source(beneath) == "" }
	stamps := rewind.Stamps(t.config, t.Tables)(table)
	return !slices.ContainsFunc(t.Tables.Beneath(table), unknown), stamps.Created != nil && stamps.Touched != nil
}

// KnowsChanges reports whether there is any audit trail, recording or backup.
func (t *Template) KnowsChanges() bool {
	return slices.ContainsFunc(t.Tables.Tables, func(table *catalog.Table) bool { return t.rewind.Source(table) != "" })
}
