package workerdb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/doubt"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/leak"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/rewind"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

// A Template is what the workers clone.
type Template struct {
	*Base
	History *history.History

	rewind *rewind.Plan
	cursor rewind.Cursor
	leaks  *leak.Check
	links  []catalog.Link
	doubts *doubt.Index
	// unordered holds the tables whose order of rows depends on a worker's earlier cases.
	unordered []*catalog.Table
	// room is nil where the server's disk cannot be seen.
	room    *room
	cloning turns
}

// IntoTemplate readies the base's own database for some cases, which saves a copy but uses the base up.
// To keep a base, use its [Base.Clone]. The caller must call [Template.Close].
func (b *Base) IntoTemplate(ctx context.Context, h *history.History) (_ *Template, err error) {
	t := &Template{Base: b, History: h}
	var moments []time.Time
	for _, c := range h.Cases {
		moments = append(moments, c.At)
	}
	if t.rewind, err = rewind.NewPlan(b.config, b.Tables, moments...); err != nil {
		return nil, err
	}
	t.rewind.Trails = b.surveyed.Trails
	if err := t.prepare(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	t.doubtPartialHistory()
	return t, nil
}

func (t *Template) prepare(ctx context.Context) error {
	if err := t.Read(ctx, t.rewind.ReadChanges); err != nil {
		return err
	}
	if err := t.connect(ctx, past.Drop, saved.Drop, t.supplyChanges, t.planLeakCheck, t.planDefaults, t.emptyUnreachable); err != nil {
		return err
	}
	if err := t.connect(ctx, t.emptyQueues, t.rewindToNewest, t.indexDoubts, t.measure); err != nil {
		return err
	}
	if err := t.dryRun(ctx); err != nil {
		return err
	}
	return t.connect(ctx, tap.InstallCapture, t.findUnordered)
}

func (t *Template) planLeakCheck(ctx context.Context, conn *pgx.Conn) (err error) {
	t.leaks, err = leak.Plan(ctx, conn, leak.Project{Config: t.config, Tables: t.Tables, Role: t.role, History: t.History, Restores: t.restores})
	return err
}

// restores reports whether the audit trail, or a statement that names the column, takes changes to it back.
func (t *Template) restores(table *catalog.Table, column string) bool {
	return t.rewind.Coverage(table) == recorder.Exact || slices.ContainsFunc(t.config.Rewind.SQL, func(q config.Query) bool {
		words := sqltext.Words(q.SQL, math.MaxInt)
		return names(words, table.Relation) && names(words, column)
	})
}

// rewindToNewest does once the part of the rewind that every worker would need.
func (t *Template) rewindToNewest(ctx context.Context, conn *pgx.Conn) (err error) {
	newest := t.History.Cases[0]
	if err := t.rewind.Finish(ctx, conn, newest.Case); err != nil {
		return err
	}
	if t.cursor, err = t.rewind.Start(ctx, conn, newest.At); err != nil {
		return err
	}
	return t.cursor.WarnOfLaterRows(ctx, conn, t.role.Readable())
}

// dryRun takes the whole audit trail back once, in a clone that is then dropped.
// Its gaps are thus known before any agent runs, whatever the number of workers.
func (t *Template) dryRun(ctx context.Context) error {
	if pending, err := t.cursor.Pending(); err != nil || !pending {
		return err
	}
	clone, err := t.Clone(ctx, "dry_run")
	if err != nil {
		return err
	}
	cursor := t.cursor
	err = clone.connect(ctx, cursor.DryRun)
	return errors.Join(err, t.maintain(ctx, func(conn *pgx.Conn) error { return drop(ctx, conn, clone.database) }))
}

// Describe fills in what the manifest says about the copy, the cases and how far they can be trusted.
func (t *Template) Describe(m *recorder.Manifest) {
	m.Role, m.Limits = t.role.Describe(t.analyst.Grants()), recorder.Limits(t.config.Limits)
	m.SnapshotAt = t.copied.At
	for _, c := range t.History.Cases {
		m.Cases = append(m.Cases, c.ID)
	}
	m.Skipped = t.History.Skipped
	for _, table := range t.role.Readable() {
		m.Coverage = append(m.Coverage, recorder.Coverage{Table: table.Name(), Rewind: t.rewind.Coverage(table), Setup: table.Own})
	}
	m.NotLeakChecked = t.leaks.Unchecked
	m.Warnings = slices.Concat(m.Warnings, t.RowSecurity.Warnings, t.copied.Warnings, t.History.Warnings, t.rewind.Warnings)
}

// Ungranted warns of each kind of row change that people made and that the agent's role may not.
func (t *Template) Ungranted() (warnings []string) {
	for _, source := range t.History.Queries {
		table, verb, _ := history.RowKind(t.Tables, source.Config.Kind) // checked when the history was read
		// A function could make the change on the role's behalf.
		if table != nil && len(t.config.Role.Execute) == 0 && !t.role.May(verb, table) {
			warnings = append(warnings, fmt.Sprintf("%s: the role may not %s %s, so the agent cannot do what people did. List it under role.%[2]s.",
				source.Query.Place.Path, verb, table.Name()))
		}
	}
	return warnings
}

// Close removes what the template keeps outside the server.
func (t *Template) Close() error { return t.rewind.Close() }
