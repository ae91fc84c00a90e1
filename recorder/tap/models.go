package tap

import (
	"fmt"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
)

// ModelOptions say where an agent's model calls go, and how they are cached.
type ModelOptions = model.Options

// A ModelAccount is a provider's address and key. The key is never shown to the agent.
type ModelAccount = model.Account

// A ModelMode is "record", "replay" or "live".
type ModelMode = model.Mode

func (t *Trial) beginModels(c recorder.Case) *model.Session {
	address := func(port int) string { return fmt.Sprintf("%s:%d", loopback, port) }
	return t.taps.network.models.Begin(model.Trial{
		Case:     c.ID,
		Number:   t.take.Number,
		Journal:  t.journal,
		Ceilings: t.gate.Ceilings,
		Secrets:  map[string]string{"PGPASSWORD": t.taps.login.Password, "STRIPE_API_KEY": t.taps.stripeKey},
		Addresses: map[string]string{
			"postgres": address(t.taps.postgres.Port()), "smtp": address(t.taps.mail.Port()), "gateway": address(t.taps.web.Port()),
		},
		Restarts: t.take.Inject != nil,
	})
}
