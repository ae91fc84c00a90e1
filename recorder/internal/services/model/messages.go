package model

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// messagesUsage adds up to all tokens: Anthropic leaves the cached ones out of input_tokens.
var messagesUsage = []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"}

// messagesPrompt reads a request to Anthropic's Messages API.
func messagesPrompt(request gjson.Result) (p prompt) {
	p.say("system", words(request.Get("system")))
	for _, m := range request.Get("messages").Array() {
		p.say(m.Get("role").String(), words(m.Get("content")))
		p.calls = append(p.calls, messagesCalls(m)...)
		for _, block := range m.Get(`content.#(type=="tool_result")#`).Array() {
			p.results = append(p.results, toolResult{block.Get("tool_use_id").String(), words(block.Get("content")), block.Get("is_error").Bool()})
		}
	}
	return p
}

func messagesCalls(m gjson.Result) (calls []toolCall) {
	for _, block := range m.Get(`content.#(type=="tool_use")#`).Array() {
		calls = append(calls, toolCall{block.Get("id").String(), block.Get("name").String(), block.Get("input|@ugly").Raw})
	}
	return calls
}

func messagesAnswer(reply gjson.Result) answer {
	if !reply.Get("content").IsArray() {
		return answer{failure: cmp.Or(reply.Get("error.message").String(), unknownAPI)}
	}
	a := answer{text: words(reply.Get("content")), calls: messagesCalls(reply)}
	a.count(reply.Get("usage"), messagesUsage...)
	return a
}

func messagesStream(events []gjson.Result) answer {
	a := answer{failure: brokeOff}
	var usages []gjson.Result
	inCall := false
	for _, event := range events {
		switch event.Get("type").String() {
		case "message_start":
			usages = append(usages, event.Get("message.usage"))
		case "message_delta":
			usages = append(usages, event.Get("usage"))
		case "content_block_start":
			block := event.Get("content_block")
			if inCall = block.Get("type").String() == "tool_use"; inCall {
				a.calls = append(a.calls, toolCall{id: block.Get("id").String(), name: block.Get("name").String()})
			}
		case "content_block_delta":
			a.text += event.Get("delta.text").String()
			if inCall {
				a.calls[len(a.calls)-1].arguments += event.Get("delta.partial_json").String()
			}
		case "message_stop":
			a.failure = ""
		case "error":
			a.failure = cmp.Or(event.Get("error.message").String(), brokeOff)
		}
	}
	for _, field := range messagesUsage {
		a.count(lastWith(usages, field), field)
	}
	return a
}

// lastWith picks among running totals, in which a field that has not changed may be null.
func lastWith(usages []gjson.Result, field string) (last gjson.Result) {
	for _, usage := range usages {
		if usage.Get(field).Type == gjson.Number {
			last = usage
		}
	}
	return last
}
