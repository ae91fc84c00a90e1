package declared

import (
	"os"
	"testing"

	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func TestContract(t *testing.T) {
	servicetest.Run(t, servicetest.Example{
		Service: Service{},
		Act: func(a *servicetest.Agent) {
			if err := os.WriteFile(a.Env["REPLAYDIFF_ACTIONS"], []byte(`{"kind": "escalate"}`), 0o600); err != nil {
				a.Fatal(err)
			}
		},
		Kinds: []string{"escalate"},
	})
}
