package workerdb

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
)

// checkUnreached confirms, now that the role and the setup files' objects exist, that no case can reach a table that was not copied.
func (t *Template) checkUnreached(unreachable []string) error {
	if name := t.firstUncopied(unreachable); name != "" {
		return usererr.New("the rows of %s were not copied, as nothing seemed to lead to them, but a case may reach them after all", name).
			Fix("Replay from a snapshot, which has every table: replaydiff snapshot --out DIR, then --snapshot DIR")
	}
	return nil
}

// firstUncopied names a table that was left without rows and is not among the unreachable ones, if there is one.
func (b *Base) firstUncopied(unreachable []string) string {
	confirmed := map[*catalog.Table]bool{}
	for _, name := range unreachable {
		table, _ := b.Tables.Find(name) // nil for one of our own
		confirmed[table] = true
	}
	for _, name := range b.copied.Unreached {
		if table, err := b.Tables.Find(name); err == nil && !confirmed[table] {
			return name
		}
	}
	return ""
}

// PartialReads says where the agent used a table, or a view of one, of which source.where left rows out.
func (db *DB) PartialReads(statements tap.Statements) (unjudged []recorder.Unjudged) {
	for _, table := range db.template.partialIn(maps.Keys(statements.Types)) {
		unjudged = append(unjudged, recorder.Unjudged{Reason: "partial_table", Message: fmt.Sprintf(
			"The agent used %s, of which source.where leaves rows out. With all of them it may have done something else.", table.Name())})
	}
	return unjudged
}

// doubtPartialHistory keeps an idle agent from passing unnoticed where source.where left out what the person did.
func (t *Template) doubtPartialHistory() {
	for _, q := range t.History.Queries {
		t.doubtAbsence(q, q.Config.Query.SQL)
	}
	for _, s := range t.History.Supplied {
		if s.Config.From == config.FromChanges {
			for _, trail := range t.config.Rewind.Changes {
				t.doubtAbsence(&s.HumanQuery, trail.SQL)
			}
		}
	}
}

// doubtAbsence gives a doubt to each case for which a source has no action, if its SQL reads a partial table.
func (t *Template) doubtAbsence(source *history.HumanQuery, sql string) {
	const why = "what the person did may be among the rows that source.where leaves out"
	for _, table := range t.partialIn(slices.Values([]string{sql})) {
		doubt := recorder.Doubt{Table: table.Name(), Key: recorder.Fields{}, Why: why}
		for _, c := range t.History.Cases {
			if !slices.Contains(c.Queries, source) {
				c.Doubts = append(c.Doubts, doubt)
			}
		}
	}
}

// partialIn lists the partial tables, and the views of them, that some statements name.
func (t *Template) partialIn(statements iter.Seq[string]) (tables []*catalog.Table) {
	if len(t.copied.Partial) == 0 {
		return nil
	}
	var words []string
	for sql := range statements {
		words = append(words, sqltext.Words(sql, math.MaxInt)...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	isPartial := func(table *catalog.Table) bool { return table.Partial }
	for _, table := range t.Tables.Tables {
		if names(words, table.Relation) && slices.ContainsFunc(t.Tables.Beneath(table), isPartial) {
			tables = append(tables, table)
		}
	}
	return tables
}
