package model

import (
	"net/http"
	"regexp"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

const otherAPI = "For the replay, have it call the same model through OpenAI's, Anthropic's or Gemini's API, and name that under models."

// unserved are the hosts and paths of models whose API the gateway does not speak.
var unserved = []struct {
	address *regexp.Regexp
	message string
}{
	{
		regexp.MustCompile(`^bedrock[a-z-]*\.[a-z0-9-]+\.(amazonaws\.com|api\.aws)/`),
		"The agent called Amazon Bedrock, which replaydiff does not serve. " + otherAPI +
			" Or list the host with port 443 in network.allow: the calls are then real, and are not counted, shown or cached.",
	},
	{
		regexp.MustCompile(`^169\.254\.169\.254/latest/(api/token|meta-data/iam)`),
		"The agent asked AWS's instance metadata service, as AWS's SDKs do when they have no credentials: give it made-up ones in agent.env. " +
			"If they are for Amazon Bedrock, replaydiff does not serve that. " + otherAPI,
	},
	{
		regexp.MustCompile(`^([a-z0-9-]+-)?aiplatform\.googleapis\.com/`),
		"The agent called Vertex AI, which replaydiff does not serve. " + otherAPI,
	},
	{
		regexp.MustCompile(`^ai-gateway\.vercel\.sh/v\d+/ai/`),
		"The agent called Vercel's AI Gateway in the AI SDK's own protocol, which replaydiff does not serve. " +
			`That happens when the model is a string: pass one from a provider's package instead, such as anthropic("…"), and name it under models.`,
	},
}

// blockUnserved refuses a call to a model that the gateway cannot serve, or that is under a host name that it does not know.
func (s *Session) blockUnserved(w http.ResponseWriter, r *http.Request) bool {
	message := whyUnserved(r)
	if message != "" {
		httpproxy.BlockBecause(s.trial.Journal, w, r, message)
	}
	return message != ""
}

func whyUnserved(r *http.Request) string {
	host := httpproxy.Host(r)
	for _, known := range unserved {
		if known.address.MatchString(host + r.URL.Path) {
			return known.message
		}
	}
	for _, e := range operations {
		// Other services have paths such as /messages too.
		unmistakable := e == chat || e.provider == gemini || e == messages && r.Header.Get("Anthropic-Version") != ""
		if unmistakable && r.Method == http.MethodPost && host != e.provider.host && len(host) <= 255 && e.pattern().MatchString(r.URL.Path) {
			return "The agent called a model at " + host + ", which is not configured. Add it to the config: " +
				"models: {gateway: {api: " + e.provider.name + ", hosts: [" + host + `], key: "${GATEWAY_KEY}"}}`
		}
	}
	return ""
}
