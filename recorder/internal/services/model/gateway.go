// Package model is the gateway between an agent and the APIs of OpenAI, Anthropic and Gemini.
// It holds the real keys, counts tokens, and records and replays the replies.
//
// Each call is one event on the wire "model". Its Detail has those of these keys that apply:
//
//	tools         the tool definitions, whole, that the trial had not seen yet
//	prompt        the new messages, as one text of "role: words" paragraphs
//	tool_results  the new results, as a list of {name, id, is_error, content}
//	reply         the model's words
//	tool_calls    the model's calls, as a list of {name, id, arguments}
//
// A result's content is always a string, which often holds JSON. Its is_error is Anthropic's
// flag: the others have none, so there it is false. Its name is empty if no call had its id.
// A long text is cut and ends in "…", and a result that was cut also has "cut": true.
package model

import "net/http"

// A Mode says how the cache is used.
type Mode string

// The modes. Without a cache, Record is the same as Live.
const (
	Record Mode = "record" // what the cache lacks is asked for, and kept
	Replay Mode = "replay" // what the cache lacks is an error
	Live   Mode = "live"   // the cache is neither read nor written
)

// An Account is where a provider's calls go. An empty URL means the provider's own.
type Account struct{ URL, Key string }

// Options are the config's models section. A provider with no account is blocked.
type Options struct {
	OpenAI, Anthropic *Account
	// Cache is the folder of recorded replies.
	Cache string
	Mode  Mode
}

// A Gateway is shared by all workers.
type Gateway struct {
	routes []*route
	cache  string
	mode   Mode
	client *http.Client
}

// New checks the accounts, and sends nothing.
func New(options Options) (*Gateway, error) {
	var routes []route
	if options.OpenAI != nil {
		routes = append(routes, route{name: openAI.name, provider: openAI, Account: *options.OpenAI})
	}
	if options.Anthropic != nil {
		routes = append(routes, route{name: anthropic.name, provider: anthropic, Account: *options.Anthropic})
	}
	return open(routes, options.Cache, options.Mode)
}

func open(routes []route, cache string, mode Mode) (*Gateway, error) {
	g := &Gateway{cache: cache, mode: mode, client: newClient()}
	if g.cache == "" {
		g.mode = Live
	}
	if g.mode == Replay && len(routes) == 0 { // the cache alone is enough
		for _, p := range providers {
			routes = append(routes, route{name: p.name, provider: p})
		}
	}
	for _, r := range routes {
		checked, err := r.checked(g.mode)
		if err != nil {
			return nil, err
		}
		g.routes = append(g.routes, checked)
	}
	return g, nil
}

// Close ends the connections to the providers.
func (g *Gateway) Close() error {
	g.client.CloseIdleConnections()
	return nil
}
