package model

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// A route is an entry under models: an API, the host names that lead to it, and where its calls go.
type route struct {
	name     string
	provider *provider
	hosts    []string
	// Without a URL, a call goes on to the host and path that the agent named.
	Account
}

var geminiVersion = regexp.MustCompile(`/v1(alpha|beta)?$`)

// checked completes the account, whose URL from here on is what stands before an operation's path.
func (r route) checked(mode Mode) (*route, error) {
	p := r.provider
	if r.Key = strings.TrimSpace(r.Key); r.URL == "" && r.Key == "" && mode != Replay {
		return nil, usererr.New("models.%s: there is no key", r.name).Fix("Add key: ${%s}", p.keyVariables[0])
	}
	if r.URL == "" && r.name != p.name && len(r.hosts) > 0 { // another company's key must not go to the provider
		return &r, nil
	}
	base := strings.TrimRight(cmp.Or(r.URL, "https://"+p.host+p.basePath), "/")
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.RawQuery != "" || address.Scheme != "http" && address.Scheme != "https" {
		// The text is not quoted: it may hold a password.
		return nil, usererr.New("models.%s.url: this is not an HTTP address without a query", r.name).
			Fix("Write it like https://%s%s", p.host, p.basePath)
	}
	if p == gemini { // the agent chooses the version
		base = geminiVersion.ReplaceAllString(base, "")
	} else if address.Path == "" || p.basePath == "" && !strings.HasSuffix(base, "/v1") {
		base += "/v1"
	}
	r.URL = base
	return &r, nil
}

// main returns the route that a provider's own host and variables lead to: the one with its name, or else the first with its API.
func (g *Gateway) main(p *provider) (found *route) {
	for _, r := range g.routes {
		if r.provider == p && (found == nil || r.name == p.name) {
			found = r
		}
	}
	return found
}

// A target is what a request is for.
type target struct {
	endpoint *operation
	// route is nil if the provider is not configured.
	route *route
	// called is the host and path, if that host is one of the route's own.
	called string
	// path is the part that names the operation, and model is empty unless that names it too.
	path, model string
}

// find returns a target with no endpoint for a request that is no model call.
func (g *Gateway) find(r *http.Request) target {
	host := httpproxy.Host(r)
	for _, e := range operations {
		match := e.pattern().FindStringSubmatch(r.URL.Path)
		if match == nil || r.Method != http.MethodPost {
			continue
		}
		t := target{endpoint: e, path: match[0], model: match[1]}
		if t.route = g.byHost(host, e.provider); t.route != nil {
			t.called = host + r.URL.Path
			return t
		}
		if t.route = g.main(e.provider); host == e.provider.host && r.URL.Path == t.name() {
			return t
		}
	}
	return target{}
}

func (g *Gateway) byHost(host string, p *provider) *route {
	for _, r := range g.routes {
		if r.provider == p && slices.Contains(r.hosts, host) {
			return r
		}
	}
	return nil
}

// name is how the cache knows the endpoint. A gateway's path is part of it, since it may choose the model.
func (t target) name() string { return cmp.Or(t.called, t.endpoint.provider.version+t.path) }

func (t target) url() string {
	escaped := func(path string) string { return (&url.URL{Path: path}).EscapedPath() }
	if t.route.URL != "" {
		return t.route.URL + escaped(t.path)
	}
	host, path, _ := strings.Cut(cmp.Or(t.called, t.route.hosts[0]+t.name()), "/")
	return "https://" + host + escaped("/"+path)
}
