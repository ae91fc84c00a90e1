package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

const (
	maxReply = 64 << 20
	// minKey spares the stand-in keys of local servers, such as "none", which are words of many a reply.
	minKey = 12
)

// Only these headers cross the gateway, so the agent's key and the account's name do not.
var (
	requestHeaders = []string{"Accept", "User-Agent", "Anthropic-Version", "Anthropic-Beta", "OpenAI-Beta", "OpenAI-Organization", "OpenAI-Project"}
	replyHeaders   = text.LazyRegexp(`(?i)^(retry-after(-ms)?|x-should-retry|(x-)?request-id|(x|anthropic)-ratelimit-.*|openai-processing-ms)$`)
)

func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32},
		// A redirect would take the key along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// ask sends a call to its provider under the real key.
func (g *Gateway) ask(ctx context.Context, c *call) reply {
	p := c.endpoint.provider
	got, err := g.exchange(ctx, c, c.route.Account)
	if withURL := new(url.Error); errors.As(err, &withURL) {
		err = withURL.Err
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return p.failure(http.StatusBadGateway, "The agent ended before the reply came.")
	case err != nil:
		return p.failure(http.StatusBadGateway, fmt.Sprintf("models.%s.url gave no reply: %v.", c.route.name, err))
	case got.status == http.StatusUnauthorized: // the provider's own message quotes a part of the key
		return p.failure(got.status, fmt.Sprintf("The provider refused models.%s.key.", c.route.name))
	}
	return got
}

func (g *Gateway) exchange(ctx context.Context, c *call, account Account) (reply, error) {
	body := c.body
	if c.lacksUsage() {
		body = canonical(withUsage(c.fields))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url(), bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.URL.RawQuery, request.Header = c.query, pick(c.header, requestHeaders)
	request.Header.Set("Content-Type", "application/json")
	if p := c.endpoint.provider; account.Key != "" && c.called != "" && c.header.Get("Api-Key") != "" { // as Azure takes it
		request.Header.Set("Api-Key", account.Key)
	} else if account.Key != "" {
		request.Header.Set(p.keyHeader, p.keyPrefix+account.Key)
	}
	response, err := g.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	return readReply(response, account.Key)
}

func readReply(response *http.Response, key string) (reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return reply{}, err
	}
	if len(body) > maxReply {
		return reply{}, errors.New("it sent more than the limit of 64 MiB")
	}
	if len(key) >= minKey {
		body = bytes.ReplaceAll(body, []byte(key), []byte("[redacted]"))
	}
	r := reply{status: response.StatusCode, header: http.Header{}, body: body}
	for name, values := range response.Header {
		if replyHeaders().MatchString(name) && (len(key) < minKey || !strings.Contains(strings.Join(values, ""), key)) {
			r.header[name] = values
		}
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		r.body, r.events = nil, splitEvents(string(body))
	}
	return r, nil
}

func pick(header http.Header, names []string) http.Header {
	picked := http.Header{}
	for _, name := range names {
		for _, value := range header.Values(name) {
			picked.Add(name, value)
		}
	}
	return picked
}
