package tap

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
)

// ErrUnknownObject means that an action is aimed at something that Stripe did not have at the time.
var ErrUnknownObject = stripe.ErrUnknown

// Stripe is the history of a Stripe account. All workers share it.
type Stripe struct{ store *stripe.Store }

// NewStripe keeps the history in an empty database.
func NewStripe(ctx context.Context, database *pgx.ConnConfig) (*Stripe, error) {
	store, err := stripe.NewStore(ctx, database)
	if err != nil {
		return nil, err
	}
	return &Stripe{store}, nil
}

// Load adds the objects of one resource, such as "charges", and counts them.
func (s *Stripe) Load(ctx context.Context, resource string, rows iter.Seq2[recorder.Fields, error]) (int, error) {
	return s.store.Load(ctx, resource, rows)
}

// Complete fills in the charge, customer and currency that an action leaves out.
func (s *Stripe) Complete(ctx context.Context, at time.Time, action recorder.Action) (recorder.Action, error) {
	return s.store.Complete(ctx, at, action)
}

// A StripeTestAccount is an account in Stripe's test mode. Its key is never shown to the agent.
type StripeTestAccount struct{ upstream *stripe.Upstream }

// NewStripeTestAccount refuses any key but a test key, and sends nothing. An empty url means Stripe's own.
func NewStripeTestAccount(key, url string) (*StripeTestAccount, error) {
	upstream, err := stripe.NewUpstream(key, url)
	if err != nil {
		return nil, err
	}
	return &StripeTestAccount{upstream}, nil
}

// UseTestAccount has the writes of later trials carried out in the account too, on twins of what they name.
func (s *Stripe) UseTestAccount(account *StripeTestAccount) { s.store.Use(account.upstream) }

// Close ends the connections to the database.
func (s *Stripe) Close() { s.store.Close() }
