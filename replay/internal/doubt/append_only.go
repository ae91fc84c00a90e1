package doubt

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// minUnchanged is how many rows must have gone unchanged from one copy to the next, for a table to count as append-only.
const minUnchanged = 50

var namedLikeState = text.HasWord("status state stage step phase outcome result attempts", text.AtEnd)

// isSupposed is true of the update that any row may have had between its making and the next copy.
func isSupposed(c past.Change) bool { return c.Blind && c.Undated }

// trustIfAppendOnly drops the supposed updates of a log or ledger, which would put nearly every case in doubt.
// The copies must have shown no update to the table.
func (x *Index) trustIfAppendOnly(ctx context.Context, conn *pgx.Conn, table *catalog.Table) error {
	supposed := slices.DeleteFunc(slices.Clone(x.byTable[table]), func(row *suspect) bool { return !isSupposed(row.Change) })
	if len(supposed) == 0 || x.May("update", table) || x.holdsState(table) {
		return nil
	}
	first := slices.MinFunc(supposed, func(a, b *suspect) int { return a.Since.Compare(b.Since) })
	created, _ := x.stampSQL(table)
	var unchanged int
	sql := fmt.Sprintf("select count(*) from (select from %s t where %s < $1 limit %d) older", table.SQL(), created, minUnchanged)
	if err := conn.QueryRow(ctx, sql, first.Since).Scan(&unchanged); err != nil {
		return err
	}
	for _, row := range supposed {
		row.trusted = unchanged == minUnchanged
	}
	return nil
}

// holdsState looks for a flag, a status or a time to be filled in. Those may settle within hours, where no two copies see it.
func (x *Index) holdsState(table *catalog.Table) bool {
	created := x.Stamps(table).Created
	return created == nil || slices.ContainsFunc(table.Columns, func(c catalog.Column) bool {
		return c.Category == "B" || c.Category == "D" && !c.NotNull && c.Name != created.Name || namedLikeState(text.Snake(c.Name))
	})
}
