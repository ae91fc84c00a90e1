package stripe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// Check looks for the person's refund in the Stripe of the case's own moment.
// That is only a warning, as an equal refund may really have come before.
func (b Backend) Check(ctx context.Context, h *service.History) error {
	splitUpdates(h)
	newest, err := b.newestRefunds(ctx, h.Cases)
	if err != nil {
		return fmt.Errorf("read the Stripe history: %w", err)
	}
	var early []string
	for _, c := range h.Cases {
		if problems := inMajorUnits(c, newest); len(problems) > 0 {
			h.Problems[c.ID] = append(h.Problems[c.ID], problems...)
		}
		if slices.ContainsFunc(c.Human, func(a recorder.Action) bool {
			made, found := newest[[2]string{fmt.Sprint(a.Fields["charge"]), fmt.Sprint(a.Fields["amount"])}]
			return found && a.Kind == actionRefund && !made.After(c.At)
		}) {
			early = append(early, c.ID)
		}
	}
	if len(early) > 0 {
		h.Warnings = append(h.Warnings, fmt.Sprintf(
			"cases.query: Stripe already has the person's refund when case %s starts (%d in all), so the agent can see the answer. "+
				"Check that at is when a case was picked up, and its time zone.", early[0], len(early)))
	}
	return nil
}

// newestRefunds says, by charge and amount, when the charges that people acted on were last refunded.
func (s *Store) newestRefunds(ctx context.Context, cases []recorder.Case) (map[[2]string]time.Time, error) {
	var ids []string
	for _, c := range cases {
		for _, action := range c.Human {
			ids = append(ids, fmt.Sprint(action.Fields["charge"]))
		}
	}
	sql := "select data->>'charge', data->>'amount', max(created) from " + refunds.table() + " where data->>'charge' = any($1) group by 1, 2"
	rows, _ := s.pool.Query(ctx, sql, ids) // ForEachRow reports the error
	newest := map[[2]string]time.Time{}
	var key [2]string
	var made time.Time
	_, err := pgx.ForEachRow(rows, []any{&key[0], &key[1], &made}, func() error {
		newest[key] = made
		return nil
	})
	return newest, err
}
