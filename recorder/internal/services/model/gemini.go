package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiPrompt reads a request to Google's Gemini API, which also takes its fields in snake case.
func geminiPrompt(request gjson.Result) (p prompt) {
	p.say("system", geminiWords(either(request, "systemInstruction", "system_instruction")))
	for _, content := range request.Get("contents").Array() {
		p.say(strings.Replace(cmp.Or(content.Get("role").String(), "user"), "model", assistant, 1), geminiWords(content))
		p.calls = append(p.calls, geminiCalls(content)...)
		for _, part := range content.Get("parts").Array() {
			if result := either(part, "functionResponse", "function_response"); result.Exists() {
				p.results = append(p.results, geminiResult(result))
			}
		}
	}
	return p
}

func either(value gjson.Result, name, other string) gjson.Result {
	if found := value.Get(name); found.Exists() {
		return found
	}
	return value.Get(other)
}

// geminiID falls back on the function's name, since most of Gemini's calls have no id.
func geminiID(call gjson.Result) string {
	return cmp.Or(call.Get("id").String(), call.Get("name").String())
}

// geminiResult takes a tool's own words out of the object in which the SDKs wrap them.
func geminiResult(result gjson.Result) toolResult {
	response := result.Get("response")
	content := response
	if fields := response.Map(); len(fields) == 1 && fields["output"].Exists() {
		content = fields["output"]
	} else if len(fields) == 2 && fields["name"].Exists() && fields["content"].Exists() {
		content = fields["content"]
	}
	return toolResult{id: geminiID(result), content: content.String()}
}

func geminiWords(content gjson.Result) (text string) {
	for _, part := range content.Get("parts").Array() {
		if !part.Get("thought").Bool() {
			text += part.Get("text").String()
		}
	}
	return text
}

func geminiCalls(content gjson.Result) (calls []toolCall) {
	for _, part := range content.Get("parts").Array() {
		if call := either(part, "functionCall", "function_call"); call.Exists() {
			calls = append(calls, toolCall{geminiID(call), call.Get("name").String(), call.Get("args|@ugly").Raw})
		}
	}
	return calls
}

// geminiAnswer also reads a stream that was not asked for as events, which comes as one list.
func geminiAnswer(reply gjson.Result) answer {
	if reply.IsArray() {
		return geminiStream(reply.Array())
	}
	a := geminiStream([]gjson.Result{reply})
	if a.failure == brokeOff {
		if a.failure = ""; !reply.Get("candidates").IsArray() {
			a.failure = unknownAPI
		}
	}
	return a
}

func geminiStream(chunks []gjson.Result) answer {
	a := answer{failure: brokeOff}
	var usages []gjson.Result
	for _, chunk := range chunks {
		if problem := chunk.Get("error"); problem.IsObject() {
			return answer{failure: cmp.Or(problem.Get("message").String(), brokeOff)}
		}
		usages = append(usages, chunk.Get("usageMetadata"))
		candidate := chunk.Get("candidates.0")
		if candidate.Get("index").Int() != 0 {
			continue
		}
		if candidate.Get("finishReason").Exists() || chunk.Get("promptFeedback.blockReason").Exists() {
			a.failure = ""
		}
		a.text += geminiWords(candidate.Get("content"))
		a.calls = append(a.calls, geminiCalls(candidate.Get("content"))...)
	}
	for _, field := range []string{"promptTokenCount", "toolUsePromptTokenCount", "thoughtsTokenCount", "candidatesTokenCount"} {
		a.count(lastWith(usages, field), field)
	}
	return a
}

// uncountedAnswer leaves the tokens to be estimated.
func uncountedAnswer(gjson.Result) answer { return answer{} }

var capitalType = regexp.MustCompile(`"type":"[A-Z]+"`)

// definitionsIn returns an entry of a request's tools as it is, or else Gemini's list of functions, each with a JSON Schema in parameters.
func definitionsIn(tool any) []any {
	list := either(gjson.ParseBytes(canonical(tool)), "functionDeclarations", "function_declarations")
	if !list.IsArray() {
		return []any{tool}
	}
	var definitions []any
	for _, function := range list.Array() {
		definition := map[string]any{}
		_ = json.Unmarshal([]byte(capitalType.ReplaceAllStringFunc(function.Raw, strings.ToLower)), &definition) // what is no object stays empty
		for _, name := range []string{"parametersJsonSchema", "parameters_json_schema"} {
			if schema, ok := definition[name]; ok {
				definition["parameters"] = schema
				delete(definition, name)
			}
		}
		definitions = append(definitions, definition)
	}
	return definitions
}

var geminiStatuses = map[int]string{
	http.StatusBadRequest:   "INVALID_ARGUMENT",
	http.StatusUnauthorized: "UNAUTHENTICATED",
	http.StatusForbidden:    "PERMISSION_DENIED",
	http.StatusBadGateway:   "UNAVAILABLE",
}

func geminiError(status int, message string) any {
	return map[string]any{"error": map[string]any{"code": status, "message": message, "status": geminiStatuses[status]}}
}
