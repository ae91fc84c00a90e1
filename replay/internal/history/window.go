package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// describeCases adds the end of the window to a query on a service's table that does not select it.
func describeCases(ctx context.Context, conn *pgx.Conn, c config.Cases, required []string) (*query.Select, error) {
	if c.UntilFrom != "" {
		cases, err := query.Describe(ctx, conn, c.Query, "id", "at")
		if err != nil || cases.Has(c.Until) {
			return cases, err
		}
		c.Query.SQL = fmt.Sprintf("select q.*, (select t.until from %s t where t.id = q.id::text) as until from %s", c.UntilFrom, cases.From())
	}
	return query.Describe(ctx, conn, c.Query, required...)
}

// untilSQL reads when the person was done. It is null for a case that is still open.
func untilSQL(cases *query.Select, column string) string {
	if column == "" {
		return "null::timestamptz"
	}
	moment := cases.Moment(column)
	if cases.Type(column) == pgtype.DateOID { // some time on that day
		moment += " + interval '1 day'"
	}
	return fmt.Sprintf("case when isfinite(%[1]s) then %[1]s end", moment)
}

// closeWindows sets the end of each case whose history says when the person was done.
func (h *History) closeWindows(grace time.Duration) {
	for _, c := range h.Cases {
		switch {
		case c.Until.IsZero():
		case c.Until.Before(c.At):
			c.Invalidate("", "cases.until", fmt.Sprintf("cases.until: the person was done at %s, before the case began at %s. "+
				"Check that both columns are in one time zone.", c.Until.Format(time.RFC3339), c.At.Format(time.RFC3339)))
			c.Until = time.Time{}
		default:
			c.End = c.Until.Add(grace)
		}
	}
}

// A Start says that a case about a subject, such as a row or a customer, began at some moment.
type Start struct {
	Case, Subject string
	At            time.Time
}

// CutWindows ends each case's window, at the latest, where the next case about one of its subjects begins.
// Give it the starts of all cases, selected or not. An empty subject is nobody's.
func (h *History) CutWindows(starts []Start) {
	moments, subjects := map[string][]time.Time{}, map[string][]string{}
	for _, start := range starts {
		if start.Subject != "" {
			moments[start.Subject] = append(moments[start.Subject], start.At)
			subjects[start.Case] = append(subjects[start.Case], start.Subject)
		}
	}
	for _, list := range moments {
		slices.SortFunc(list, time.Time.Compare)
	}
	for _, c := range h.Cases {
		for _, subject := range subjects[c.ID] {
			list := moments[subject]
			next, _ := slices.BinarySearchFunc(list, c.At.Add(time.Nanosecond), time.Time.Compare)
			if next < len(list) && (c.End.IsZero() || list[next].Before(c.End)) {
				c.End = list[next].UTC()
			}
		}
	}
}
