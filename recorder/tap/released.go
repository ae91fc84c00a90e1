package tap

// This file keeps the names that were released before there was a list of services.
// The packages go by the names under which testdata/api.txt pins their types.
import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder"
	pgwire "github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/declared"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
	web "github.com/replaydiff/replaydiff/recorder/internal/services/stub"
	door "github.com/replaydiff/replaydiff/recorder/internal/writegate" // these aliases are spelled out in testdata/api.txt
)

type (
	// A Fault is what a drill does to one send. The zero value lets it through.
	Fault = door.Fault
	// Statements are the distinct SQL statements of a trial, in full.
	Statements = pgwire.Statements
	// An Origin is where a value of the statements was seen.
	Origin = pgwire.Origin
	// A Source is an entry of the config's human that a service supplies.
	Source = service.Source
	// A Stub answers the HTTP requests that match it.
	Stub = web.Stub
	// ModelOptions say where an agent's model calls go, and how they are cached.
	ModelOptions = model.Options
	// A ModelAccount is a provider's address and key. The key is never shown to the agent.
	ModelAccount = model.Account
	// A ModelMode is "record", "replay" or "live".
	ModelMode = model.Mode
)

// NetworkOptions say what an agent may reach, and how much.
type NetworkOptions struct {
	// Allow lists the host:port addresses that are real, and not recorded.
	Allow []string
	// Stubs and Models are read only by [NewNetwork].
	Stubs  []Stub
	Models ModelOptions
	Limits recorder.Limits
	// Ledger names the tables whose changes are counted at each send.
	Ledger []string
}

// NewNetwork makes a network for [Start], with no config file. The caller must call [Network.Close].
func NewNetwork(options NetworkOptions) (n *Network, err error) {
	stubs, err := web.New(options.Stubs)
	if err != nil {
		return nil, err
	}
	models, err := model.New(options.Models)
	if err != nil {
		return nil, err
	}
	if n, err = OpenNetwork(context.Background(), nil, options, nil); err == nil {
		n.backends = []service.Backend{models, mail.Service{}, declared.Service{}, stubs}
	}
	return n, err
}

// Start is [Network.Listen] for a network from [NewNetwork], to which it adds Stripe.
func Start(upstream *pgconn.Config, stripe *Stripe, network *Network) (_ *Taps, err error) {
	with := *network
	with.backends = slices.Insert(slices.Clone(with.backends), len(with.backends)-1, service.Backend(stripe.backend))
	return with.Listen(upstream)
}

// ErrUnknownObject means that an action is aimed at something that Stripe did not have at the time.
var ErrUnknownObject = stripe.ErrUnknown

// Stripe is the history of a Stripe account. All workers share it.
type Stripe struct{ backend stripe.Backend }

// NewStripe keeps the history in an empty database.
func NewStripe(ctx context.Context, database *pgx.ConnConfig) (*Stripe, error) {
	store, err := stripe.NewStore(ctx, database)
	if err != nil {
		return nil, err
	}
	return &Stripe{stripe.Backend{Store: store}}, nil
}

// Load adds the objects of one resource, such as "charges", and counts them.
func (s *Stripe) Load(ctx context.Context, resource string, rows iter.Seq2[recorder.Fields, error]) (int, error) {
	return s.backend.Store.Load(ctx, resource, rows)
}

// Complete fills in the charge, customer and currency that an action leaves out.
func (s *Stripe) Complete(ctx context.Context, at time.Time, action recorder.Action) (recorder.Action, error) {
	return s.backend.Complete(ctx, at, action)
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
func (s *Stripe) UseTestAccount(account *StripeTestAccount) { s.backend.Use(account.upstream) }

// Close ends the connections to the database.
func (s *Stripe) Close() { s.backend.Store.Close() }
