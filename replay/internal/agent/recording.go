package agent

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// Finish adds how the agent ended, and what a served one did after its reply.
// One that failed is stopped, to keep it out of the next case.
func (r *Runner) Finish(recording *recorder.Recording, exit Exit) error {
	later, err := r.sinceReply()
	recording.Log, recording.Millis = exit.Log, exit.Millis
	if later.Log != "" {
		recording.Log = joinLogs(exit.Log, later.Log)
	}
	if exit.KilledChild {
		recording.Unjudged = append(recording.Unjudged, killedChild)
	}
	if !r.agent.watched || r.agent.unseen.Load() {
		recording.Unjudged = append(recording.Unjudged, unwatched)
	}
	for _, problem := range []*recorder.Problem{exit.Problem, later.Problem} {
		if problem != nil {
			recording.Problems = append(recording.Problems, *problem)
		}
	}
	if slices.ContainsFunc(recording.Problems, func(p recorder.Problem) bool { return p.Code == recorder.AgentError }) {
		r.Stop()
	}
	return err
}

// Redact takes the caller's secrets out of the addresses that the agent called: a webhook's URL is its key.
func (r *Runner) Redact(recording *recorder.Recording) {
	hidden := secrets(r.agent.fixed, nil)
	clean := func(text string) string { return redact([]byte(text), 0, len(text), hidden) }
	for i, event := range recording.Events {
		if event.Wire == recorder.WireHTTP || event.Wire == recorder.WireFault {
			recording.Events[i].Summary = clean(event.Summary)
		}
		if event.Wire == recorder.WireApp || event.Wire == recorder.WireWebhook {
			recording.Events[i].Summary = clean(event.Summary)
			cleanTexts(event.Detail, clean, "query", "request")
		}
		if event.Wire != recorder.WireModel {
			cleanTexts(event.Detail, clean, "reply")
		}
	}
	for i, action := range recording.Actions {
		if strings.HasPrefix(action.Kind, kinds.App) && action.Status == recorder.Refused {
			recording.Actions[i].Refusal = clean(action.Refusal)
			cleanTexts(action.Fields, clean, "path")
		}
		if !strings.HasPrefix(action.Kind, kinds.HTTP) {
			continue
		}
		for name, value := range action.Fields {
			// Other fields are judged, so they are hidden only if they are a secret and nothing else, as a key in the query is.
			isAddress := slices.Contains([]string{"host", "path"}, strings.TrimPrefix(name, "request_"))
			if text, ok := value.(string); ok && (isAddress || len(text) >= distinctiveLength && clean(text) == redacted) {
				action.Fields[name] = clean(text)
			}
		}
	}
}

func cleanTexts(fields recorder.Fields, clean func(string) string, names ...string) {
	for _, name := range names {
		if text, ok := fields[name].(string); ok {
			fields[name] = clean(text)
		}
	}
}
