package model

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// responsesPrompt reads a request to OpenAI's Responses API.
func responsesPrompt(request gjson.Result) (p prompt) {
	p.say("system", words(request.Get("instructions")))
	for _, item := range request.Get("input").Array() {
		switch kind := item.Get("type").String(); {
		case item.Type == gjson.String:
			p.say("user", item.String())
		case isResponsesCall(item):
			p.calls = append(p.calls, responsesCall(item))
		case kind == "function_call_output", kind == "custom_tool_call_output":
			p.results = append(p.results, toolResult{id: item.Get("call_id").String(), content: words(item.Get("output"))})
		case item.Get("role").Exists():
			p.say(item.Get("role").String(), words(item.Get("content")))
		}
	}
	return p
}

func isResponsesCall(item gjson.Result) bool {
	kind := item.Get("type").String()
	return kind == "function_call" || kind == "custom_tool_call"
}

func responsesCall(item gjson.Result) toolCall {
	return toolCall{item.Get("call_id").String(), item.Get("name").String(), cmp.Or(item.Get("arguments").String(), item.Get("input").String())}
}

func responsesAnswer(reply gjson.Result) (a answer) {
	if !reply.Get("output").IsArray() || reply.Get("status").String() == "failed" {
		a.failure = cmp.Or(reply.Get("error.message").String(), unknownAPI)
	}
	for _, item := range reply.Get("output").Array() {
		if isResponsesCall(item) {
			a.calls = append(a.calls, responsesCall(item))
		} else if item.Get("type").String() == "message" {
			a.text += words(item.Get("content"))
		}
	}
	a.count(reply.Get("usage"), "input_tokens", "output_tokens")
	return a
}

// responsesStream needs only the closing event, which repeats the whole reply.
func responsesStream(events []gjson.Result) answer {
	for _, event := range events {
		switch event.Get("type").String() {
		case "response.completed", "response.incomplete", "response.failed":
			return responsesAnswer(event.Get("response"))
		case "error":
			return answer{failure: cmp.Or(event.Get("message").String(), event.Get("error.message").String(), brokeOff)}
		}
	}
	return answer{failure: brokeOff}
}
