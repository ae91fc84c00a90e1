package snapshot

import (
	"context"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
)

// A narrowing says which rows a copy goes without, beyond source.exclude.
type narrowing struct {
	// needs is nil if every table is needed.
	needs *reach.Uses
	// where holds the conditions of source.where that have yet to be applied. With inCopy, the source must not apply them.
	where  map[string]string
	inCopy bool
	// timezone is the config's, if it has one.
	timezone string
	// learner is nil without masks.
	learner *mask.Learner

	unreached, partial []string
}

func (r *maskedContent) narrow(t *target) error {
	source, err := r.config.ExpandSource()
	// A past is found by comparing the copy with older ones, where a row that was left out would pass for deleted.
	t.where, t.inCopy, t.timezone = source.Where, r.data.past != nil, source.Timezone
	if r.secret != "" {
		t.learner = mask.NewLearner(r.config, r.secret)
	}
	if !r.data.freezing { // a snapshot serves later configs too
		t.needs = Needs(r.config)
	}
	return err
}

// namedCall matches where the word EXECUTE runs no SQL from a string.
var namedCall = regexp.MustCompile(`(?i)\bexecute\s+(function|procedure|on)\b`)

// Needs is all in a config that decides which of a live source's tables are copied with their rows. It is nil if all are.
// It must be called before the config is masked.
func Needs(cfg *config.Config) *reach.Uses {
	if len(cfg.Processes) > 0 { // the application may reach any
		return nil
	}
	uses := &reach.Uses{Read: grantedTables(cfg.Role.Select), Written: grantedTables(cfg.Role.Insert, cfg.Role.Update, cfg.Role.Delete)}
	uses.Read = slices.Concat(uses.Read, slices.Collect(maps.Keys(cfg.Rewind.Keep)), cfg.Safeguards.Ledger)
	uses.Queries = slices.Collect(maps.Values(cfg.Source.Where))
	for _, q := range cfg.Queries() {
		uses.Queries = append(uses.Queries, q.SQL)
	}
	uses.Statements = append([]string{cfg.Safeguards.KillSwitch.SQL}, cfg.Role.Execute...)
	for _, q := range cfg.Rewind.SQL {
		uses.Statements = append(uses.Statements, q.SQL)
	}
	for _, human := range cfg.Human {
		uses.Written = append(uses.Written, human.Tables...)
		uses.Read = slices.AppendSeq(append(uses.Read, human.Kind), maps.Values(human.About))
		uses.Read = slices.AppendSeq(slices.AppendSeq(uses.Read, maps.Keys(human.Links)), maps.Values(human.Links))
	}
	for _, path := range cfg.Setup {
		sql, err := readUnzipped(path)
		if err != nil {
			return nil // running it reports that
		}
		uses.Statements = append(uses.Statements, namedCall.ReplaceAllString(string(sql), ""))
	}
	slices.Sort(uses.Read)
	slices.Sort(uses.Queries)
	return uses
}

func grantedTables(lists ...[]config.Grant) (tables []string) {
	for _, grant := range slices.Concat(lists...) {
		tables = append(tables, grant.Table)
	}
	return tables
}

func readUnzipped(path string) ([]byte, error) {
	file, err := openUnzipped(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// chooseRows marks the source's tables that nothing reaches, and those that have a condition.
func (t *target) chooseRows(ctx context.Context, source *pgx.Conn, tables []*sourceTable) error {
	if t.needs != nil {
		unreachable, err := reach.Unreachable(ctx, source, *t.needs)
		if err != nil {
			return err
		}
		for _, table := range tables {
			if _, table.unreached = slices.BinarySearch(unreachable, table.SQL); table.unreached {
				t.unreached = append(t.unreached, table.String())
			}
		}
	}
	if t.inCopy {
		return nil
	}
	return t.assignFilters(ctx, source, tables)
}

// learnLeftOut has the masks learn from each table of which the copy will lack some rows, or all.
func (t *target) learnLeftOut(ctx context.Context, from *pgx.Conn, tables []*sourceTable) error {
	tables = slices.DeleteFunc(slices.Clone(tables), func(s *sourceTable) bool { return s.filter == nil && !s.unreached })
	if t.learner == nil || len(tables) == 0 {
		return nil
	}
	if err := t.learner.ReadSchema(ctx, t.admin); err != nil {
		return err
	}
	for _, table := range tables {
		if err := t.learner.Learn(ctx, from, table.SQL, table.Root); err != nil {
			return err
		}
	}
	return nil
}
