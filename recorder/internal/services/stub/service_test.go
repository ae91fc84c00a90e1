package stub

import (
	"testing"

	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func TestContract(t *testing.T) {
	servicetest.Run(t, servicetest.Example{
		Service: &section{{Name: "chat", Match: "POST chat.invalid/*"}},
		Act:     func(a *servicetest.Agent) { a.Call("POST chat.invalid/say", "text=done") },
		Kinds:   []string{"http.chat"},
	})
}
