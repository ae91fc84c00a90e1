package stage

import (
	"fmt"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
)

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

// checkLedger refuses a misspelt table, in which no change would ever be seen.
func checkLedger(cfg *config.Config, tables *catalog.Catalog) error {
	for _, name := range cfg.Safeguards.Ledger {
		if _, err := tables.Find(name); err != nil {
			return fmt.Errorf("%s: %w", cfg.Place("safeguards.ledger"), err)
		}
	}
	return nil
}
