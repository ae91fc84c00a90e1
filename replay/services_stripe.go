package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// stripeTestAccount checks test mode's key, and sends nothing. It is nil in embedded mode.
func stripeTestAccount(cfg *config.Config) (*tap.StripeTestAccount, error) {
	stripe, err := cfg.ExpandStripe()
	if err != nil || stripe.Mode != "test" {
		return nil, err
	}
	return tap.NewStripeTestAccount(stripe.Key, stripe.URL)
}

// useTestAccount has the agent's writes carried out in a test account, if there is one.
func (s *services) useTestAccount(account *tap.StripeTestAccount) {
	if account != nil {
		s.stripe.UseTestAccount(account)
	}
}

// load fills Stripe from the config's queries, and completes the human's actions from it.
func (s *services) load(ctx context.Context, conn *pgx.Conn, h *history.History) error {
	stripe := s.config.Stripe
	for _, source := range []struct {
		resource string
		query    config.Query
	}{
		{"charges", stripe.Charges}, // first, as the others refer to them
		{"refunds", stripe.Refunds},
		{"disputes", stripe.Disputes},
		{"customers", stripe.Customers},
		{"subscriptions", stripe.Subscriptions},
	} {
		if source.query.SQL == "" {
			continue
		}
		described, err := query.Describe(ctx, conn, source.query)
		if err != nil {
			return err
		}
		count, err := s.stripe.Load(ctx, source.resource, stripeRows(ctx, conn, described))
		if err != nil {
			return described.Failed(err)
		}
		s.objects[source.resource] = count
	}
	if err := s.completeHumanActions(ctx, h); err != nil {
		return err
	}
	return s.warnOfEarlyRefunds(ctx, conn, h)
}

// stripeRows gives every time the source's zone, which only the database knows.
func stripeRows(ctx context.Context, conn *pgx.Conn, source *query.Select) iter.Seq2[recorder.Fields, error] {
	var columns []string
	for _, name := range source.Names() {
		column := "q." + catalog.Quote(name)
		if oid := source.Type(name); oid == pgtype.TimestampOID || oid == pgtype.DateOID {
			column = source.Moment(name) + " as " + catalog.Quote(name)
		}
		columns = append(columns, column)
	}
	sql := fmt.Sprintf("select to_jsonb(r.*) from (select %s from %s) r", strings.Join(columns, ", "), source.From())
	return func(yield func(recorder.Fields, error) bool) {
		rows, _ := conn.Query(ctx, sql) // Err reports the error
		defer rows.Close()
		for rows.Next() {
			if !yield(pgx.RowTo[recorder.Fields](rows)) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

func (s *services) completeHumanActions(ctx context.Context, h *history.History) error {
	for _, c := range h.Cases {
		for i, action := range c.Human {
			completed, err := s.stripe.Complete(ctx, c.At, action)
			switch {
			case errors.Is(err, tap.ErrUnknownObject):
				c.Invalidate(action.Kind, "unknown to Stripe", fmt.Sprintf("The person's %s cannot be repeated: %v", action.Kind, err))
			case err != nil:
				return err
			default:
				c.Human[i] = completed
			}
		}
	}
	return nil
}
