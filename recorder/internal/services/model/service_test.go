package model

import (
	"net/http"
	"testing"

	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
)

func TestContract(t *testing.T) {
	provider := behind(t, func(w http.ResponseWriter, _ *http.Request) { complete(w, "Hello") }).OpenAI
	servicetest.Run(t, servicetest.Example{
		Service: &section{Mode: "live", Accounts: map[string]*accountKeys{"openai": {API: "openai", URL: provider.URL, Key: provider.Key}}},
		Act: func(a *servicetest.Agent) {
			a.Call("POST "+chatPath, `{"messages": []}`, "Authorization", "Bearer "+a.Env["OPENAI_API_KEY"])
		},
	})
}
