package rewind

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/query"
)

//go:embed paper_trail.sql
var paperTrailSQL string

// isPaperTrail goes by the query's own text, which is all that tells which library wrote a trail.
func isPaperTrail(trail *query.Select) bool { return strings.Contains(trail.From(), "item_id") }

// dated returns the FROM clause of a trail's rows, and the SQL for their time. It warns
// of each table with a PaperTrail version that may have been written on either side of a case.
func (r *auditReader) dated(ctx context.Context, trail *query.Select) (from, at string, err error) {
	if !isPaperTrail(trail) || !trail.Has("seq") {
		return trail.From(), trail.Moment("at"), nil
	}
	from = "\n" + fmt.Sprintf(paperTrailSQL, trail.From(), trail.Moment("at"))
	var name string
	var since time.Time
	rows, _ := r.conn.Query(ctx, `select coalesce(q."table"::text, ''), max(not_before) from `+from+`
		where not_after > $2 and exists (select from unnest($1::timestamptz[]) c where not_before <= c and c < not_after)
		group by 1 order by 1`, r.moments, r.oldest) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, []any{&name, &since}, func() error {
		if table, err := r.find(name); err == nil {
			r.markInexact(table)
			r.warn("rewind.changes: an update on %s after %s has no time of its own, as with PaperTrail's update_columns, "+
				"so a case from before it may see the change.", table.Name(), since.UTC().Format(time.RFC3339))
		}
		return nil
	})
	if err != nil {
		return "", "", trail.Failed(err)
	}
	return from, "q.not_before", nil
}
