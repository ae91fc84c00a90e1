// Package rewind takes the rows of a database back to a case's moment.
//
// Every way to know the past is a source of changes, each a [past.Change]: an audit
// trail (rewind.changes), a recording (rewind.recorded), and the differences between
// copies (rewind.backups). For one table, each wins over the next. The trail is read
// from the copy's own tables. The others are put into the copy before it is masked,
// through a [past.Store], whose Back gives the differences between two copies; openSources
// in workerdb lists them. [Plan.ReadChanges] merges all into one file, newest first, which others
// read through [Plan.Changes] and [Plan.Unsure]. A change whose
// time is not known has the interval in which it happened, and the words for that.
//
// What happened strictly after the moment is taken back with triggers and
// foreign keys off: first the changes, then newer rows, then the
// user's own SQL. Cases come newest first, so the first two only ever move one
// way and are kept; each case pays for the step from the one before. The SQL
// runs afresh for each case, and is undone with the agent's work.
package rewind

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

//go:embed triggers.sql
var triggersSQL string

// A Plan is the config's rewind section, checked against the copy. All workers share it.
type Plan struct {
	// Warnings say where the rewind is less faithful than the config suggests.
	Warnings []string
	// Trails may be set to what [TablesOf] gives, by the query's SQL.
	Trails map[string][]string

	config *config.Config
	tables *catalog.Catalog
	// moments are the times of the cases, oldest first.
	moments []time.Time
	oldest  time.Time

	spool      *spool
	undos      []undo
	trims      []trim
	statements []statement
	coverage   map[uint32]recorder.Rewind
	// stored holds the tables whose changes come from backups or a recording.
	stored map[uint32]past.Coverage
	// inGap holds those of them that changed between two copies with a case between them.
	inGap []uint32
	keeps map[*catalog.Table]*keep
	// resets are by case.
	resets map[string][]reset
	// unsureUntil holds the latest end of the unsure changes' intervals, by the hour of their start.
	unsureUntil map[time.Time]time.Time
	// incomplete holds the tables whose audit trail names a row that is not there, and gapped
	// those with a change that cannot be taken back. No case can reach the skipped ones.
	incomplete, gapped, skipped []*catalog.Table

	// created holds the column of rewind.created, by table.
	created map[uint32]*catalog.Column
	// scripted holds the tables that rewind.sql writes, and inexact those whose trail has a known gap.
	scripted, inexact []uint32
	// watched holds the audited tables that the role can read, and later the columns that have been warned of.
	watched []*catalog.Table
	later   []*catalog.Column
}

// NewPlan starts a plan for cases at some moments, at least one. Call [Plan.ReadChanges],
// then [Plan.Finish], and in the end [Plan.Close].
func NewPlan(cfg *config.Config, tables *catalog.Catalog, moments ...time.Time) (*Plan, error) {
	changes, err := newSpool()
	if err != nil {
		return nil, err
	}
	moments = slices.SortedFunc(slices.Values(moments), time.Time.Compare)
	return &Plan{
		config: cfg, tables: tables, moments: moments, oldest: moments[0], spool: changes,
		coverage: map[uint32]recorder.Rewind{}, created: map[uint32]*catalog.Column{},
		stored: map[uint32]past.Coverage{}, unsureUntil: map[time.Time]time.Time{},
		keeps: map[*catalog.Table]*keep{}, resets: map[string][]reset{},
	}, nil
}

// Finish checks the other rules on a sample case, and adds the indexes that keep each step cheap.
func (p *Plan) Finish(ctx context.Context, conn *pgx.Conn, sample recorder.Case) error {
	if _, err := conn.Exec(ctx, triggersSQL); err != nil {
		return fmt.Errorf("prepare the triggers for rewinding: %w", err)
	}
	for _, u := range p.undos {
		if u.sql == "" || slices.Contains(p.skipped, u.table) {
			continue
		}
		if err := query.Index(ctx, conn, u.table, u.key...); err != nil {
			return err
		}
	}
	p.warnOfOldCases()
	if err := p.planTrims(ctx, conn); err != nil {
		return err
	}
	return p.planStatements(ctx, conn, sample)
}

// Close removes the plan's copy of the audit trail.
func (p *Plan) Close() error { return p.spool.file.Close() }

// Coverage says how faithfully a table is rewound. A view is as good as the worst table beneath it.
func (p *Plan) Coverage(table *catalog.Table) recorder.Rewind {
	beneath := slices.DeleteFunc(p.tables.Beneath(table), func(t *catalog.Table) bool { return !t.HoldsRows() })
	if len(beneath) == 0 {
		return recorder.AsToday
	}
	worst := recorder.Exact
	for _, t := range beneath {
		switch p.coverage[t.Root] {
		case recorder.Exact:
			if slices.Contains(p.inexact, t.Root) {
				worst = recorder.Trimmed
			} else if p.fromCopies(t) && worst == recorder.Exact {
				worst = recorder.FromBackups
			}
		case recorder.Trimmed:
			worst = recorder.Trimmed
		default:
			return recorder.AsToday
		}
	}
	return worst
}

// Skip leaves the audit trail's changes to some tables alone, since no case can reach them. The names are SQL.
func (p *Plan) Skip(names []string) {
	for _, name := range names {
		if table, err := p.tables.Find(name); err == nil {
			p.skipped = append(p.skipped, p.tables.ByOID(table.Root))
		}
	}
}

func (p *Plan) audited(table *catalog.Table) bool { return p.coverage[table.Root] == recorder.Exact }

// markInexact keeps a table from being graded exact.
func (p *Plan) markInexact(table *catalog.Table) {
	if !slices.Contains(p.inexact, table.Root) {
		p.inexact = append(p.inexact, table.Root)
	}
}

func (p *Plan) trimmed(table *catalog.Table) {
	if !p.audited(table) {
		p.coverage[table.Root] = recorder.Trimmed
	}
}

func (p *Plan) warn(format string, args ...any) {
	const maxWarnings = 50
	if warning := fmt.Sprintf(format, args...); len(p.Warnings) < maxWarnings && !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}
