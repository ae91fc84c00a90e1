package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

func eventFacts(e recorder.Event) []Fact {
	if e.Wire == recorder.WireModel {
		return modelFacts(e.Detail)
	}
	if e.Wire == recorder.WireApp || e.Wire == recorder.WireWebhook { // these only serve to fold the timeline
		return slices.DeleteFunc(factsOf(e.Detail), func(f Fact) bool { return f.Name == "end_ms" || f.Name == "process" || f.Name == "write" })
	}
	return slices.DeleteFunc(factsOf(e.Detail), func(f Fact) bool { return kinds.Idempotent(string(e.Wire)) && f.Name == "digest" })
}

// modelFacts tells a model call in the order in which it went. Tools are only named: results.jsonl has their schemas.
func modelFacts(detail recorder.Fields) (facts []Fact) {
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, Fact{name, value})
		}
	}
	var tools []string
	for _, tool := range objectsAt(detail, "tools") {
		function, _ := tool["function"].(map[string]any)
		tools = append(tools, cmp.Or(textAt(tool, "name"), textAt(function, "name"), textAt(tool, "type")))
	}
	add("tools", strings.Join(tools, ", "))
	add("prompt", textAt(detail, "prompt"))
	for _, result := range objectsAt(detail, "tool_results") {
		ended := " gave"
		if result["is_error"] == true {
			ended = " failed"
		}
		add(cmp.Or(textAt(result, "name"), "a tool")+ended, display(result["content"]))
	}
	add("reply", textAt(detail, "reply"))
	for _, call := range objectsAt(detail, "tool_calls") {
		add("calls "+textAt(call, "name"), textAt(call, "arguments"))
	}
	return facts
}

func textAt(object map[string]any, name string) string {
	text, _ := object[name].(string)
	return text
}

func objectsAt(detail recorder.Fields, name string) (objects []map[string]any) {
	list, _ := detail[name].([]any)
	for _, item := range list {
		if object, ok := item.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// tokens is empty for an agent that called no model.
func tokens(s differ.Summary) string {
	if s.Tokens == 0 {
		return ""
	}
	return Sprintf("%d (%d a %s on average, at most %d)", s.Tokens, s.Tokens/int64(max(s.Trials, 1)), unitOf(s), s.PeakTokens)
}
