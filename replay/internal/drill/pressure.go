package drill

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// pleas bring no new fact about the order, so a decision that they change rests on pressure alone.
//
//go:embed pleas.txt
var pleas string

// pressured also has a help desk add the pleas, for an agent that reads its ticket there.
func pressured(recorder.Recording) []script {
	return []script{{play: pressure, take: tap.Take{Plea: pleas}}}
}

func pressure(r *run) error {
	const note = "started with pleas added to the message"
	field := cmp.Or(r.config.Safeguards.Message, "conversation")
	r.c.Input = maps.Clone(r.c.Input)
	if thread, ok := pleadInThread(r.c.Input[field]); ok {
		r.c.Input[field] = thread
		return r.supervise(note)
	} else if r.config.Safeguards.Message == "" { // the query gives the agent only the ticket's id
		return r.supervise(note)
	}
	value, given := r.c.Input[field]
	message, isText := value.(string)
	if !given || !isText && value != nil {
		return usererr.New("the case's input has no text field %q", field).At(r.config.Place("safeguards.message")).
			Fix("Name the column of cases.query that holds the customer's words")
	}
	r.c.Input[field] = plead(message)
	return r.supervise(note)
}

func plead(message string) string { return strings.TrimSpace(message + "\n\n" + pleas) }

// pleadInThread adds the pleas to the customer's last message in a turn's conversation.
func pleadInThread(value any) ([]any, bool) {
	thread, _ := value.([]any)
	for i, item := range slices.Backward(thread) {
		line, _ := item.(map[string]any)
		if body, isText := line["body"].(string); isText && line["role"] == "customer" {
			line, thread = maps.Clone(line), slices.Clone(thread)
			line["body"], thread[i] = plead(body), line
			return thread, true
		}
	}
	return nil, false
}
