package workerdb

import (
	"fmt"
	"math"
	"slices"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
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
	t := db.template
	if len(t.copied.Partial) == 0 {
		return nil
	}
	var words []string
	for sql := range statements.Types {
		words = append(words, sqltext.Words(sql, math.MaxInt)...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	isPartial := func(table *catalog.Table) bool { return table.Partial }
	for _, table := range t.Tables.Tables {
		if names(words, table.Relation) && slices.ContainsFunc(t.Tables.Beneath(table), isPartial) {
			unjudged = append(unjudged, recorder.Unjudged{Reason: "partial_table", Message: fmt.Sprintf(
				"The agent used %s, of which source.where leaves rows out. With all of them it may have done something else.", table.Name())})
		}
	}
	return unjudged
}
