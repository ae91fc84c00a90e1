package stripe

import (
	"net/http"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

const mcpHost = "mcp.stripe.com"

const whyNoMCP = "The agent called " + mcpHost + ", which cannot be served: its tools are defined on Stripe's server, " +
	"and would act on the account as it is today. @stripe/agent-toolkit 0.9 and later use only that server. " +
	"For the replay, use @stripe/agent-toolkit 0.7 or a Stripe SDK, which call api.stripe.com."

// Block implements [service.Blocker].
func (s session) Block(w http.ResponseWriter, r *http.Request) bool {
	if httpproxy.Host(r) != mcpHost {
		return false
	}
	s.trial.Journal.Problem(recorder.Problem{Code: recorder.Blocked, Subject: mcpHost, Message: whyNoMCP})
	s.trial.Journal.Event(recorder.Event{Wire: recorder.WireHTTP, Summary: httpproxy.RequestLine(r), Outcome: "blocked", Failed: true})
	httpproxy.WriteError(w, http.StatusForbidden, whyNoMCP)
	return true
}
