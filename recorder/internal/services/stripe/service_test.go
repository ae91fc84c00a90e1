package stripe

import (
	"encoding/json"
	"testing"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func TestContract(t *testing.T) {
	servicetest.Run(t, servicetest.Example{
		Service: &section{Mode: "embedded", Charges: conf.Query{SQL: "charges"}},
		Rows: map[string][]recorder.Fields{
			"charges": {{"id": "ch_1", "amount": json.Number("4700"), "currency": "eur", "created": "2024-01-01T00:00:00Z"}},
		},
		Act: func(a *servicetest.Agent) { // takes all of the charge, under a key, so a later trial shows if either is remembered
			a.Call("POST /v1/refunds", "charge=ch_1", "Authorization", "Bearer "+a.Env["STRIPE_API_KEY"], "Idempotency-Key", "k")
		},
		Kinds: []string{"refund"},
	})
}
