package model

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

type provider struct {
	// name is the provider's key in the config, and the start of its paths on our own port.
	name string
	host string
	// basePath is what its SDKs expect at the end of a base URL.
	basePath                 string
	urlVariable, keyVariable string
	// madeUpKey opens nothing, so it can be the same in every run.
	madeUpKey            string
	keyHeader, keyPrefix string
	errorBody            func(status int, message string) any
}

var (
	openAI = &provider{
		name: "openai", host: "api.openai.com", basePath: "/v1",
		urlVariable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY", madeUpKey: "sk-made-up-for-a-replay",
		keyHeader: "Authorization", keyPrefix: "Bearer ", errorBody: openAIError,
	}
	anthropic = &provider{
		name: "anthropic", host: "api.anthropic.com",
		urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY", madeUpKey: "sk-ant-made-up-for-a-replay",
		keyHeader: "X-Api-Key", errorBody: anthropicError,
	}
	providers = []*provider{openAI, anthropic}
)

// An operation is a call that the gateway understands.
type operation struct {
	provider *provider
	// path follows /v1.
	path   string
	prompt func(request gjson.Result) prompt
	// whole reads a plain reply, and streamed the data of a stream's events.
	whole    func(reply gjson.Result) answer
	streamed func(events []gjson.Result) answer
}

var operations = []*operation{
	chat,
	{openAI, "/responses", responsesPrompt, responsesAnswer, responsesStream},
	{openAI, "/embeddings", responsesPrompt, embeddingsAnswer, nil},
	{anthropic, "/messages", messagesPrompt, messagesAnswer, messagesStream},
	{anthropic, "/messages/count_tokens", messagesPrompt, freeAnswer, nil},
}

func (e *operation) name() string { return "/v1" + e.path }

// find returns the endpoint that a request is for, or nil.
func find(r *http.Request) *operation {
	for _, e := range operations {
		if r.Method == http.MethodPost && httpproxy.Host(r) == e.provider.host && r.URL.Path == e.name() {
			return e
		}
	}
	return nil
}

// Env leads the providers' SDKs to the gateway at the given URL.
func Env(gateway string) map[string]string {
	env := map[string]string{}
	for _, p := range providers {
		env[p.urlVariable], env[p.keyVariable] = gateway+"/"+p.name+p.basePath, p.madeUpKey
	}
	return env
}

// readdress gives a request that came by a base URL of [Env] its provider's host and path.
func readdress(r *http.Request) {
	for _, p := range providers {
		if path, ok := strings.CutPrefix(r.URL.Path, "/"+p.name+"/"); ok {
			r.Host, r.URL.Path = p.host, "/"+path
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
