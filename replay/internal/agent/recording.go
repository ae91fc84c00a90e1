package agent

import (
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// Redact takes the caller's secrets out of the addresses that the agent called: a webhook's URL is its key.
func (r *Runner) Redact(recording *recorder.Recording) {
	hidden := secrets(r.agent.fixed, nil)
	clean := func(text string) string { return redact([]byte(text), 0, len(text), hidden) }
	for i, event := range recording.Events {
		if event.Wire == recorder.WireHTTP || event.Wire == recorder.WireFault {
			recording.Events[i].Summary = clean(event.Summary)
		}
	}
	for _, action := range recording.Actions {
		if !strings.HasPrefix(action.Kind, "http.") {
			continue
		}
		for name, value := range action.Fields {
			// Other fields are judged, so they are hidden only if they are a secret and nothing else, as a key in the query is.
			if text, ok := value.(string); ok && (name == "path" || len(text) >= telltale && clean(text) == redacted) {
				action.Fields[name] = clean(text)
			}
		}
	}
}
