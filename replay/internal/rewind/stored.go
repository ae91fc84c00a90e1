package rewind

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// openStored starts on the changes from backups and recordings, for the tables that no audit trail has.
func (r *auditReader) openStored(ctx context.Context) error {
	covered, err := past.Covered(ctx, r.conn)
	if err != nil {
		return err
	}
	var names []string
	var recorded []*catalog.Table
	for _, c := range covered {
		table, err := r.tables.Find(c.Table)
		if err != nil || table.Own || table.Emptied || r.audited(table) { // a setup file may have dropped it
			continue
		}
		names = append(names, c.Table)
		r.stored[table.Root], r.coverage[table.Root] = c, recorder.Exact
		if c.Source == past.Recorded {
			recorded = append(recorded, table)
		}
		if c.Lossy {
			r.markInexact(table)
		}
	}
	if err := past.Align(ctx, r.conn, recorded, r.moments); err != nil {
		return err
	}
	r.outside, err = past.Read(ctx, r.conn, names, r.oldest)
	return err
}

// addStored spools the stored changes that are later than a moment, which merges them with the audit trail's.
func (r *auditReader) addStored(ctx context.Context, after time.Time) error {
	for {
		stored, err := r.outside.Next(ctx, after)
		if stored == nil {
			return err
		}
		table, err := r.tables.Find(stored.Table)
		if err != nil {
			return err
		}
		c := &change{table: table, op: op(stored.Op), key: stored.Key, old: stored.Old, after: stored.New, stored: stored}
		c.At = &stored.At
		for name, value := range c.old {
			if column := table.Column(name); column == nil || column.Generated || column.AlwaysIdentity && c.op == updated {
				delete(c.old, name)
			} else if pairs, ok := value.(map[string]any); ok && isHstore(column) {
				c.old[name] = hstoreText(pairs)
			}
		}
		if hour := stored.Since.Truncate(time.Hour).UTC(); !stored.Since.IsZero() && stored.At.After(r.unsureUntil[hour]) {
			r.unsureUntil[hour] = stored.At
		}
		r.noteCaseInGap(table, stored)
		r.warnIfUndated(table, stored)
		if err := r.markKept(ctx, c); err != nil {
			return err
		}
		if err := r.spool.add(r.statement(c), c, ""); err != nil {
			return err
		}
	}
}

// warnIfUndated points at a column that would date a table's new rows.
func (r *auditReader) warnIfUndated(table *catalog.Table, c *past.Change) {
	if c.Op != past.Insert || c.Since.IsZero() || r.undated[table] {
		return
	}
	r.undated[table] = true
	if column := timeColumn(table, kinds.CreatedNames); column != nil && Stamps(r.config, r.tables)(table).Created == nil {
		r.warn("rewind.%s: rows of %s that are newer than the last copy before a case are hidden from it, as nothing dates them. "+
			"Add %[2]s: %s under rewind.created.", c.Source, table.Name(), column.Name)
	}
}

// Audited lists the tables that rewind.changes has, and that so need no other source.
func Audited(ctx context.Context, conn *pgx.Conn, cfg *config.Config, tables *catalog.Catalog) ([]*catalog.Table, error) {
	r := auditReader{Plan: &Plan{tables: tables, coverage: map[uint32]recorder.Rewind{}}, conn: conn}
	for _, q := range cfg.Rewind.Changes {
		if err := r.noteAudited(ctx, q); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(tables.Tables), func(t *catalog.Table) bool { return !r.audited(t) }), nil
}

// Stamps tells the columns that date a table's changes: those of rewind.created and compare.touch.
func Stamps(cfg *config.Config, tables *catalog.Catalog) func(*catalog.Table) past.Stamps {
	created := map[*catalog.Table]string{}
	for name, column := range cfg.Rewind.Created {
		if table, err := tables.Find(name); err == nil { // the plan reports a wrong name
			created[table] = column
		}
	}
	touch := cfg.Compare.Touch
	if touch == nil {
		touch = kinds.TouchNames
	}
	return func(table *catalog.Table) past.Stamps {
		name := cmp.Or(created[table], cfg.Rewind.Created[everyTable])
		return past.Stamps{Created: timeColumn(table, []string{name}), Touched: timeColumn(table, touch)}
	}
}

// knownSince returns the earliest moment at which every table in reach is known, and the source that ends there.
func (p *Plan) knownSince() (since time.Time, source past.Source) {
	for _, table := range p.tables.Tables {
		if c := p.stored[table.OID]; c.Since.After(since) && !slices.Contains(p.skipped, table) {
			since, source = c.Since, c.Source
		}
	}
	return since, source
}

func (p *Plan) warnOfOldCases() {
	since, source := p.knownSince()
	if older, _ := slices.BinarySearchFunc(p.moments, since, time.Time.Compare); older > 0 {
		p.warn("rewind.%s: there is a gap: the oldest copy is of %s, and the cases before it (%d of %d) are invalid. "+
			"Add an older backup, or replay fewer cases.", source, since.UTC().Format(time.RFC3339), older, len(p.moments))
	}
}

func (p *Plan) checkKnown(at time.Time) error {
	if since, _ := p.knownSince(); since.After(at) {
		return fmt.Errorf("%w past the oldest backup or recording, of %s. Add an older backup", ErrHistory, since.UTC().Format(time.RFC3339))
	}
	return nil
}

// fromCopies reports whether some of a table's past, for these cases, comes from comparing copies.
func (p *Plan) fromCopies(table *catalog.Table) bool {
	return p.stored[table.Root].Source == past.Backups || slices.Contains(p.inGap, table.Root)
}

// noteCaseInGap looks for a case between the copies whose difference a change is. Cases on either side see the row as it was.
func (p *Plan) noteCaseInGap(table *catalog.Table, c *past.Change) {
	if c.Since.IsZero() || slices.Contains(p.inGap, table.Root) {
		return
	}
	if i, _ := slices.BinarySearchFunc(p.moments, c.Since, time.Time.Compare); i < len(p.moments) && p.moments[i].Before(c.Until) {
		p.inGap = append(p.inGap, table.Root)
	}
}
