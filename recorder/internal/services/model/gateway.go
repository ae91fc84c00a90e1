// Package model is the gateway between an agent and the APIs of OpenAI and Anthropic.
// It holds the real keys, counts tokens, and records and replays the replies.
//
// Each call is one event on the wire "model". Its Detail has those of these keys that apply:
//
//	tools         the tool definitions, whole and as sent, that the trial had not seen yet
//	prompt        the new messages, as one text of "role: words" paragraphs
//	tool_results  the new results, as a list of {name, id, is_error, content}
//	reply         the model's words
//	tool_calls    the model's calls, as a list of {name, id, arguments}
//
// A result's content is always a string, which often holds JSON. Its is_error is Anthropic's
// flag: OpenAI has none, so there it is false. Its name is empty if no call had its id.
// A long text is cut and ends in "…", and a result that was cut also has "cut": true.
package model

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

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
	accounts map[*provider]Account
	cache    string
	mode     Mode
	client   *http.Client
}

// New checks the accounts, and sends nothing.
func New(options Options) (*Gateway, error) {
	g := &Gateway{accounts: map[*provider]Account{}, cache: options.Cache, mode: options.Mode, client: newClient()}
	if g.cache == "" {
		g.mode = Live
	}
	if g.mode == Replay && options.OpenAI == nil && options.Anthropic == nil {
		options.OpenAI, options.Anthropic = &Account{}, &Account{} // the cache alone is enough
	}
	if err := g.add(openAI, options.OpenAI); err != nil {
		return nil, err
	}
	if err := g.add(anthropic, options.Anthropic); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Gateway) add(p *provider, account *Account) error {
	if account == nil {
		return nil
	}
	key := strings.TrimSpace(account.Key)
	if account.URL == "" && key == "" && g.mode != Replay {
		return usererr.New("models.%s: there is no key", p.name).Fix("Add key: ${%s}", p.keyVariable)
	}
	base := strings.TrimRight(cmp.Or(account.URL, "https://"+p.host+p.basePath), "/")
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.RawQuery != "" || address.Scheme != "http" && address.Scheme != "https" {
		// The text is not quoted: it may hold a password.
		return usererr.New("models.%s.url: this is not an HTTP address without a query", p.name).
			Fix("Write it like https://%s%s", p.host, p.basePath)
	}
	// From here on the URL is what stands for the provider's /v1.
	if address.Path == "" || p.basePath == "" && !strings.HasSuffix(base, "/v1") {
		base += "/v1"
	}
	g.accounts[p] = Account{URL: base, Key: key}
	return nil
}

// Close ends the connections to the providers.
func (g *Gateway) Close() error {
	g.client.CloseIdleConnections()
	return nil
}
