package model

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
)

// A text is cut at maxText bytes, and at minText once the trial has shown trialText.
const (
	maxText   = 16 << 10
	minText   = 200
	trialText = 512 << 10
)

// A timeline turns calls into events. An agent sends its whole conversation each time, so it keeps track of what has been shown.
type timeline struct {
	secrets *strings.Replacer

	mu    sync.Mutex
	seen  map[string]bool
	names map[string]string // of tools, by the id of the call
	shown int
}

// asked returns the details of what is new in a call.
func (t *timeline) asked(c *call) recorder.Fields {
	p := c.endpoint.prompt(gjson.ParseBytes(c.body))
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, call := range p.calls {
		t.names[call.id] = call.name
	}
	detail := recorder.Fields{}
	var definitions []any
	tools, _ := c.fields["tools"].([]any)
	for _, tool := range tools {
		definitions = append(definitions, definitionsIn(tool)...)
	}
	for _, definition := range definitions {
		if t.isNew("tool", string(canonical(definition))) {
			addTo(detail, "tools", rewrite(definition, t.secrets.Replace))
		}
	}
	if text := t.newMessages(p.messages); text != "" {
		detail["prompt"], _ = t.bound(text)
	}
	times := map[string]int{} // Gemini's results of one function share an id
	for _, result := range p.results {
		if times[result.id]++; t.isNew(fmt.Sprint("result ", result.id, " ", times[result.id]), result.content) {
			addTo(detail, "tool_results", t.describe(result))
		}
	}
	return detail
}

func (t *timeline) newMessages(messages []message) string {
	var texts []string
	times := map[message]int{} // a second "go on" is new too
	for _, m := range messages {
		if times[m]++; t.isNew(fmt.Sprint(m.role, times[m]), m.text) {
			texts = append(texts, m.role+": "+m.text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (t *timeline) describe(result toolResult) map[string]any {
	content, cut := t.bound(result.content)
	described := map[string]any{"name": t.names[result.id], "id": result.id, "is_error": result.isError, "content": content}
	if cut {
		described["cut"] = true
	}
	return described
}

// answered adds an answer to the details, and returns the call's summary.
func (t *timeline) answered(c *call, a answer, detail recorder.Fields) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if a.text != "" {
		t.isNew(fmt.Sprint(assistant, 1), a.text) // it comes back in the next prompt
		detail["reply"], _ = t.bound(a.text)
	}
	var names []string
	for _, call := range a.calls {
		t.names[call.id], names = call.name, append(names, call.name)
		arguments, _ := t.bound(cmp.Or(call.arguments, "{}"))
		addTo(detail, "tool_calls", map[string]any{"name": call.name, "id": call.id, "arguments": arguments})
	}
	model, _ := c.fields["model"].(string)
	switch model = fmt.Sprintf("%.100s", cmp.Or(c.model, model, "the model")); {
	case len(names) > 0:
		return fmt.Sprintf("%s calls %.500s", model, strings.Join(names, ", "))
	case a.text != "":
		return model + " answers"
	}
	return model + " " + c.name()
}

func (t *timeline) isNew(sort, text string) bool {
	key := sort + " " + digest([]byte(text))
	isNew := !t.seen[key]
	t.seen[key] = true
	return isNew
}

func (t *timeline) bound(text string) (_ string, cut bool) {
	limit := min(maxText, max(minText, trialText-t.shown))
	text = t.secrets.Replace(text)
	if cut = len(text) > limit; cut {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	t.shown += len(text)
	return text, cut
}

func addTo(detail recorder.Fields, name string, value any) {
	list, _ := detail[name].([]any)
	detail[name] = append(list, value)
}
