package model

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

type provider struct {
	// name is the provider's API in the config, and the start of its paths on our own port.
	name string
	host string
	// basePath is what its SDKs expect at the end of a base URL, and version is what stands before an operation's path.
	basePath, version string
	urlVariable       string
	keyVariables      []string
	// madeUpKey opens nothing, so it can be the same in every run.
	madeUpKey            string
	keyHeader, keyPrefix string
	errorBody            func(status int, message string) any
}

var (
	openAI = &provider{
		name: "openai", host: "api.openai.com", basePath: "/v1", version: "/v1",
		urlVariable: "OPENAI_BASE_URL", keyVariables: []string{"OPENAI_API_KEY"}, madeUpKey: "sk-made-up-for-a-replay",
		keyHeader: "Authorization", keyPrefix: "Bearer ", errorBody: openAIError,
	}
	anthropic = &provider{
		name: "anthropic", host: "api.anthropic.com", version: "/v1",
		urlVariable: "ANTHROPIC_BASE_URL", keyVariables: []string{"ANTHROPIC_API_KEY"}, madeUpKey: "sk-ant-made-up-for-a-replay",
		keyHeader: "X-Api-Key", errorBody: anthropicError,
	}
	gemini = &provider{
		name: "gemini", host: "generativelanguage.googleapis.com",
		urlVariable: "GOOGLE_GEMINI_BASE_URL", keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
		madeUpKey: "made-up-for-a-replay", keyHeader: "X-Goog-Api-Key", errorBody: geminiError,
	}
	providers = []*provider{openAI, anthropic, gemini}
)

// providerOf returns nil for a name that is no API's.
func providerOf(api string) *provider {
	for _, p := range providers {
		if p.name == api {
			return p
		}
	}
	return nil
}

// An operation is a call that the gateway understands.
type operation struct {
	provider *provider
	// pattern matches the end of its path. The one group is the model, if the path names it.
	pattern func() *regexp.Regexp
	prompt  func(request gjson.Result) prompt
	// whole reads a plain reply, and streamed the data of a stream's events.
	whole    func(reply gjson.Result) answer
	streamed func(events []gjson.Result) answer
}

func endsIn(path string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(path + "()$") })
}

const geminiModel = `/v1(?:alpha|beta)?/(?:models|tunedModels)/([\w.-]+):`

var (
	responses   = &operation{openAI, endsIn("/responses"), responsesPrompt, responsesAnswer, responsesStream}
	moderations = &operation{openAI, endsIn("/moderations"), func(gjson.Result) prompt { return prompt{} }, freeAnswer, nil}
	messages    = &operation{anthropic, endsIn("/messages"), messagesPrompt, messagesAnswer, messagesStream}

	operations = []*operation{
		chat, responses, moderations, messages,
		{openAI, endsIn("/embeddings"), responsesPrompt, embeddingsAnswer, nil},
		{anthropic, endsIn("/messages/count_tokens"), messagesPrompt, freeAnswer, nil},
		{gemini, endsIn(geminiModel + "(?:generateContent|streamGenerateContent)"), geminiPrompt, geminiAnswer, geminiStream},
		{gemini, endsIn(geminiModel + "countTokens"), geminiPrompt, freeAnswer, nil},
		{gemini, endsIn(geminiModel + "(?:embedContent|batchEmbedContents)"), geminiPrompt, uncountedAnswer, nil},
	}
)

// variables lead the providers' SDKs to the gateway at the given URL.
// Gemini's are set only on demand, since a config may hand the agent a real key for a host in network.allow.
func variables(gateway string, withGemini bool) map[string]string {
	env := map[string]string{}
	for _, p := range providers {
		if p == gemini && !withGemini {
			continue
		}
		env[p.urlVariable] = gateway + "/" + p.name + p.basePath
		for _, name := range p.keyVariables {
			env[name] = p.madeUpKey
		}
	}
	return env
}

// readdress gives a request that came by a base URL in [variables] its provider's host and path.
func readdress(r *http.Request) {
	for _, p := range providers {
		if path, ok := strings.CutPrefix(r.URL.Path, "/"+p.name+"/"); ok {
			r.Host, r.URL.Path = p.host, "/"+path
			if p == anthropic && !strings.HasPrefix(path, "v1/") { // the AI SDK takes the version for a part of the base URL
				r.URL.Path = "/v1/" + path
			}
			return
		}
	}
}

// failure is an error in the provider's shape. Its SDKs try again only after a fault of the server's.
func (p *provider) failure(status int, message string) reply {
	body, _ := json.Marshal(p.errorBody(status, message)) // only text
	header := http.Header{}
	if status < http.StatusInternalServerError {
		header.Set("X-Should-Retry", "false")
	}
	return reply{status: status, header: header, body: body}
}

func openAIError(status int, message string) any {
	kind, code := "invalid_request_error", any(nil)
	switch status {
	case http.StatusUnauthorized:
		code = "invalid_api_key"
	case http.StatusBadGateway:
		kind = "server_error"
	}
	return map[string]any{"error": map[string]any{"message": message, "type": kind, "param": nil, "code": code}}
}

var anthropicErrorTypes = map[int]string{
	http.StatusBadRequest:   "invalid_request_error",
	http.StatusUnauthorized: "authentication_error",
	http.StatusForbidden:    "permission_error",
	http.StatusBadGateway:   "api_error",
}

func anthropicError(status int, message string) any {
	return map[string]any{"type": "error", "error": map[string]any{"type": anthropicErrorTypes[status], "message": message}}
}
