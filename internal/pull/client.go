package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	requestTimeout = 2 * time.Minute
	// A request is given up after this many failures, or this many answers of 429.
	maxFailures, maxThrottles = 7, 30
	longestBackoff            = 30 * time.Second
	longestWait               = 15 * time.Minute
	// Below shortestSecret, a text is too likely to occur by chance to be replaced.
	shortestSecret = 8
)

// A client is the only way to the product. As an [http.RoundTripper] it lets through only reads from the one host,
// paces and retries them, and takes the credentials out of every reply. A status from 400 up becomes a [refusal].
type client struct {
	name   string
	origin url.URL
	header http.Header
	// search is the one path that may be sent a POST, if any.
	search  string
	secrets []string
	// variables and remedy are for the error about credentials that are missing or refused.
	variables, remedy string

	base     *http.Transport
	limiter  *rate.Limiter
	sleep    func(context.Context, time.Duration) error
	mu       sync.Mutex // guards progress
	progress func(string)
}

func newClient(name, host string, perSecond rate.Limit) *client {
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: parallel, TLSHandshakeTimeout: 20 * time.Second}
	return &client{
		name: name, origin: url.URL{Scheme: "https", Host: host}, header: http.Header{},
		base: base, limiter: rate.NewLimiter(perSecond, parallel), sleep: sleep,
	}
}

// call sends a GET, or a POST of search as JSON.
func (c *client) call(ctx context.Context, path string, query url.Values, search any) (gjson.Result, error) {
	method, address := http.MethodGet, c.origin.String()+path
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	var body []byte
	if search != nil {
		var err error
		if body, err = json.Marshal(search); err != nil {
			return gjson.Result{}, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Accept", "application/json")
	if search != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := (&http.Client{Transport: c}).Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return gjson.ParseBytes(reply), err
}

// RoundTrip also sees each request that a redirect leads to.
func (c *client) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	if r.URL.Scheme != c.origin.Scheme || r.URL.Host != c.origin.Host {
		return nil, usererr.New("%s redirects to %s://%s, and pull talks to no other address", c.origin.Host, r.URL.Scheme, r.URL.Host).
			Fix("Check %s, and any proxy in HTTPS_PROXY.", c.variables)
	}
	if r.Method != http.MethodGet && (r.Method != http.MethodPost || c.search == "" || r.URL.Path != c.search) {
		return nil, fmt.Errorf("pull only reads, and does not send %s %s", r.Method, r.URL.Path)
	}
	return c.retry(r, body)
}

func (c *client) retry(r *http.Request, body []byte) (*http.Response, error) {
	for failures, throttles := 0, 0; ; {
		response, err := c.send(r, body)
		if stopped := r.Context().Err(); err != nil && stopped != nil {
			return nil, stopped
		} else if err == nil || !isPassing(err) {
			return response, err
		}
		why := "is limiting the rate"
		if hasStatus(err, http.StatusTooManyRequests) {
			throttles++
		} else {
			failures, why = failures+1, "did not answer properly"
		}
		wait := min(time.Second<<min(failures+throttles, 8)/4, longestBackoff)
		asked, _ := errors.AsType[refusal](err)
		wait = max(wait+rand.N(wait/2), asked.wait)
		if failures == maxFailures || throttles == maxThrottles || wait > longestWait {
			return nil, usererr.New("%s %s: %w", c.origin.Host, why, err).Fix("Check the network and HTTPS_PROXY, or try again later.")
		}
		if wait >= 2*time.Second {
			c.mu.Lock()
			c.progress(fmt.Sprintf("%s %s; waiting %s", c.name, why, wait.Round(time.Second)))
			c.mu.Unlock()
		}
		if err := c.sleep(r.Context(), wait); err != nil {
			return nil, err
		}
	}
}

// send reads the whole reply, so that a connection lost half way can be tried again.
func (c *client) send(r *http.Request, body []byte) (*http.Response, error) {
	if err := c.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r = r.Clone(ctx)
	r.Body, r.GetBody, r.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	for name, values := range c.header {
		r.Header[name] = values
	}
	response, err := c.base.RoundTrip(r)
	if err != nil {
		slog.Debug("pull", "path", c.scrub(r.URL.Path), "error", c.scrub(err.Error()))
		return nil, err
	}
	raw, err := io.ReadAll(response.Body)
	_ = response.Body.Close() // it has been read
	slog.Debug("pull", "method", r.Method, "path", c.scrub(r.URL.RequestURI()), "status", response.StatusCode, "bytes", len(raw))
	reply := c.scrub(string(raw))
	response.Body = io.NopCloser(strings.NewReader(reply))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode >= http.StatusBadRequest:
		return nil, refusal{status: response.StatusCode, message: messageIn(reply), wait: askedWait(response, time.Now())}
	case response.StatusCode < http.StatusMultipleChoices && !json.Valid([]byte(reply)):
		return nil, errors.New("the reply is not JSON, or is cut off")
	}
	return response, nil
}

const hidden = "[hidden]"

func (c *client) scrub(s string) string {
	for _, secret := range c.secrets {
		if len(secret) >= shortestSecret {
			s = strings.ReplaceAll(s, secret, hidden)
		}
	}
	return s
}

// require checks variables that go into a header.
func (c *client) require(getenv func(string) string, names ...string) error {
	for _, name := range names {
		if value := getenv(name); value == "" {
			return usererr.New("%s is not set", name).Fix("%s", c.remedy)
		} else if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return usererr.New("%s holds a space or a character that cannot be part of it", name).Fix("%s", c.remedy)
		}
	}
	return nil
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
