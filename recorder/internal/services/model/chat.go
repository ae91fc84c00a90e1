package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// chat is OpenAI's Chat Completions API.
var chat = &operation{openAI, endsIn("/chat/completions"), chatPrompt, chatAnswer, chatStream}

func chatPrompt(request gjson.Result) (p prompt) {
	for _, m := range request.Get("messages").Array() {
		role, text := m.Get("role").String(), words(m.Get("content"))
		if role == "tool" {
			p.results = append(p.results, toolResult{id: m.Get("tool_call_id").String(), content: text})
			continue
		}
		p.say(role, text)
		for _, call := range m.Get("tool_calls").Array() {
			p.calls = append(p.calls, chatCall(call))
		}
	}
	return p
}

func chatCall(call gjson.Result) toolCall {
	return toolCall{
		id:        call.Get("id").String(),
		name:      cmp.Or(call.Get("function.name").String(), call.Get("custom.name").String()),
		arguments: cmp.Or(call.Get("function.arguments").String(), call.Get("custom.input").String()),
	}
}

func chatAnswer(reply gjson.Result) (a answer) {
	m := reply.Get("choices.0.message")
	if !m.Exists() {
		return answer{failure: cmp.Or(reply.Get("error.message").String(), unknownAPI)}
	}
	a.text = words(m.Get("content")) + m.Get("refusal").String()
	for _, call := range m.Get("tool_calls").Array() {
		a.calls = append(a.calls, chatCall(call))
	}
	a.count(reply.Get("usage"), "prompt_tokens", "completion_tokens")
	return a
}

func chatStream(chunks []gjson.Result) answer {
	a := answer{failure: brokeOff}
	var usage gjson.Result
	calls := map[int64]toolCall{}
	for _, chunk := range chunks {
		if problem := chunk.Get("error"); problem.IsObject() {
			return answer{failure: cmp.Or(problem.Get("message").String(), brokeOff)}
		}
		if chunk.Get("usage").IsObject() {
			usage = chunk.Get("usage")
		}
		choice := chunk.Get("choices.0")
		if choice.Get("index").Int() != 0 {
			continue
		}
		if choice.Get("finish_reason").String() != "" {
			a.failure = ""
		}
		a.text += choice.Get("delta.content").String() + choice.Get("delta.refusal").String()
		for _, delta := range choice.Get("delta.tool_calls").Array() {
			index, more := delta.Get("index").Int(), chatCall(delta)
			call := calls[index]
			calls[index] = toolCall{cmp.Or(call.id, more.id), cmp.Or(call.name, more.name), call.arguments + more.arguments}
		}
	}
	for _, index := range slices.Sorted(maps.Keys(calls)) {
		a.calls = append(a.calls, calls[index])
	}
	a.count(usage, "prompt_tokens", "completion_tokens")
	return a
}

// lacksUsage reports whether a call is for a chat stream that would not say how many tokens it took.
func (c *call) lacksUsage() bool {
	return c.endpoint == chat && gjson.GetBytes(c.body, "stream").Bool() && !gjson.GetBytes(c.body, "stream_options.include_usage").Bool()
}

func withUsage(request map[string]any) map[string]any {
	options := map[string]any{}
	given, _ := request["stream_options"].(map[string]any)
	maps.Copy(options, given)
	options["include_usage"] = true
	request = maps.Clone(request)
	request["stream_options"] = options
	return request
}

// isUsageChunk finds the chunk that only we asked for. It has no choices, which would trip the agent up.
func isUsageChunk(event string) bool {
	chunk := eventData(event)
	return chunk.Get("usage").IsObject() && !chunk.Get("choices.0").Exists()
}
