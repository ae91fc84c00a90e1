package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// unserved warns of each kind of action that people took on Stripe objects for which the config has no query.
func (s *services) unserved(h *history.History) (warnings []string) {
	for _, need := range []struct{ kind, resource string }{
		{"refund", "charges"},
		{"dispute.close", "disputes"},
		{"dispute.update", "disputes"},
		{"subscription.cancel", "subscriptions"},
	} {
		taken := slices.ContainsFunc(h.Cases, func(c *history.Case) bool {
			return slices.ContainsFunc(c.Human, func(a recorder.Action) bool { return a.Kind == need.kind })
		})
		if _, served := s.objects[need.resource]; taken && !served {
			warnings = append(warnings, fmt.Sprintf(
				"%s: Stripe has no %s, so the agent cannot do there what people did. Add the query stripe.%[2]s.", need.kind, need.resource))
		}
	}
	return warnings
}

// warnOfEarlyRefunds looks for the person's refund in the Stripe of the case's own moment.
// That is only a warning, as an equal refund may really have come before.
func (s *services) warnOfEarlyRefunds(ctx context.Context, conn *pgx.Conn, h *history.History) error {
	newest, err := s.newestRefunds(ctx, conn, h)
	if err != nil {
		return err
	}
	var early []string
	for _, c := range h.Cases {
		if slices.ContainsFunc(c.Human, func(a recorder.Action) bool {
			made, found := newest[refundOf(a)]
			return found && a.Kind == "refund" && !made.After(c.At)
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

type refund struct{ charge, amount string }

func refundOf(a recorder.Action) refund {
	return refund{fmt.Sprint(a.Fields["charge"]), fmt.Sprint(a.Fields["amount"])}
}

// momentTypes leaves out text, which Stripe's loader reads in more ways than Postgres does.
var momentTypes = []uint32{pgtype.TimestamptzOID, pgtype.TimestampOID, pgtype.DateOID, pgtype.Int4OID, pgtype.Int8OID}

// newestRefunds says when each amount was last refunded on the charges that people acted on.
func (s *services) newestRefunds(ctx context.Context, conn *pgx.Conn, h *history.History) (map[refund]time.Time, error) {
	if s.config.Stripe.Refunds.SQL == "" {
		return nil, nil
	}
	source, err := query.Describe(ctx, conn, s.config.Stripe.Refunds)
	if err != nil || !source.Has("charge") || !source.Has("amount") || !source.Has("created") || !slices.Contains(momentTypes, source.Type("created")) {
		return nil, err
	}
	var charges []string
	for _, c := range h.Cases {
		for _, action := range c.Human {
			charges = append(charges, refundOf(action).charge)
		}
	}
	sql := fmt.Sprintf(`select q.charge::text, round(q.amount::text::numeric)::text, max(%s) from %s
		where q.charge::text = any($1) and q.amount::text ~ '^[0-9]+([.]0*)?$' and isfinite(%[1]s) group by 1, 2`,
		source.Moment("created"), source.From())
	rows, _ := conn.Query(ctx, sql, charges) // ForEachRow reports the error
	newest := map[refund]time.Time{}
	var key refund
	var made time.Time
	if _, err := pgx.ForEachRow(rows, []any{&key.charge, &key.amount, &made}, func() error {
		newest[key] = made
		return nil
	}); err != nil {
		return nil, source.Failed(err)
	}
	return newest, nil
}
