package replay

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// services are what the agent talks to beside Postgres. All workers share them.
type services struct {
	config  *config.Config
	stripe  *tap.Stripe
	network *tap.Network
	// objects counts what each of Stripe's queries gave.
	objects map[string]int
}

func (s *services) open(ctx context.Context, server *pgserver.Server) (err error) {
	if s.network, err = openNetwork(s.config); err != nil {
		return err
	}
	conn, err := server.Connect(ctx, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "create database "+server.Name("stripe")+server.CopyStrategy()); err != nil {
		return fmt.Errorf("make a database for Stripe's objects: %w", err)
	}
	address, err := server.Config(server.Name("stripe"))
	if err != nil {
		return err
	}
	s.objects = map[string]int{}
	s.stripe, err = tap.NewStripe(ctx, address)
	return err
}

func (s *services) listen(login *pgconn.Config) (*tap.Taps, error) {
	return tap.Start(login, s.stripe, s.network)
}

func (s *services) close() error {
	if s.stripe != nil {
		s.stripe.Close()
	}
	if s.network != nil {
		return s.network.Close()
	}
	return nil
}

func openNetwork(cfg *config.Config) (*tap.Network, error) {
	options := tap.NetworkOptions{Allow: cfg.Network.Allow, Limits: recorder.Limits(cfg.Limits), Ledger: cfg.Safeguards.Ledger}
	for _, stub := range cfg.Network.Stubs {
		options.Stubs = append(options.Stubs, tap.Stub(stub))
	}
	models, err := cfg.ExpandModels()
	if err != nil {
		return nil, err
	}
	options.Models = tap.ModelOptions{
		OpenAI: (*tap.ModelAccount)(models.OpenAI), Anthropic: (*tap.ModelAccount)(models.Anthropic),
		Cache: models.Cache, Mode: tap.ModelMode(models.Mode),
	}
	network, err := tap.NewNetwork(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Place("").File, err)
	}
	return network, nil
}
