package model

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A prompt is what a request shows the model, in whichever API.
type prompt struct {
	messages []message
	calls    []toolCall
	results  []toolResult
}

type message struct{ role, text string }

type toolCall struct{ id, name, arguments string }

type toolResult struct {
	id, content string
	isError     bool
}

// An answer is what a reply says, in whichever API.
type answer struct {
	text  string
	calls []toolCall
	// tokens is input and output together. It is known only if counted is true.
	tokens  int64
	counted bool
	// failure says why a reply with a good status is no answer.
	failure string
}

const (
	assistant  = "assistant"
	brokeOff   = "the stream broke off"
	unknownAPI = "the reply is not in this API's form"
)

func (p *prompt) say(role, text string) {
	if text != "" {
		p.messages = append(p.messages, message{role, text})
	}
}

// count adds up the named fields of a usage object.
func (a *answer) count(usage gjson.Result, fields ...string) {
	for _, name := range fields {
		if field := usage.Get(name); field.Type == gjson.Number {
			a.tokens, a.counted = a.tokens+max(field.Int(), 0), true
		}
	}
}

// words reads content that is a string or a list of parts. A picture or the like is only named.
func words(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var texts []string
	for _, part := range content.Array() {
		switch kind := part.Get("type").String(); kind {
		case "text", "input_text", "output_text":
			texts = append(texts, part.Get("text").String())
		case "refusal":
			texts = append(texts, part.Get("refusal").String())
		case "", "tool_use", "tool_result", "thinking", "redacted_thinking":
		default:
			texts = append(texts, "["+kind+"]")
		}
	}
	return strings.Join(texts, "\n")
}

func embeddingsAnswer(reply gjson.Result) (a answer) {
	a.count(reply.Get("usage"), "prompt_tokens")
	return a
}

func freeAnswer(gjson.Result) answer { return answer{counted: true} }
