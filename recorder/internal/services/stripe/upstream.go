package stripe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	"github.com/stripe/stripe-go/v76/client"
	"golang.org/x/time/rate"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// Stripe allows a test account 25 requests a second. Pace and burst together stay below that.
const (
	requestsPerSecond = 20
	requestBurst      = 4
	maxRetries        = 5
	requestTimeout    = 30 * time.Second
)

// An Upstream is a Stripe account in test mode. It alone holds the real key.
// All trials share one, and so share its rate limit.
type Upstream struct {
	key       string
	backend   sdk.Backend
	api       *client.API
	transport *transport
}

// NewUpstream checks the key and the address, and sends nothing. An empty address means Stripe's own.
func NewUpstream(key, address string) (*Upstream, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	address = strings.TrimSuffix(cmp.Or(address, sdk.APIURL), "/")
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, usererr.New("not an http or https address without a login").At("stripe.url").
			Fix("Give one such as http://localhost:12111, or leave it out to use Stripe.")
	}
	paced := &transport{next: http.DefaultTransport, limiter: rate.NewLimiter(requestsPerSecond, requestBurst), key: key}
	backend := sdk.GetBackendWithConfig(sdk.APIBackend, &sdk.BackendConfig{
		URL: &address,
		HTTPClient: &http.Client{
			Transport: paced, Timeout: requestTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		MaxNetworkRetries: sdk.Int64(maxRetries),
		EnableTelemetry:   sdk.Bool(false),
		LeveledLogger:     &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	api := client.New(key, &sdk.Backends{API: backend, Connect: backend, Uploads: backend})
	return &Upstream{key: key, backend: backend, api: api, transport: paced}, nil
}

var testKey = regexp.MustCompile(`^[sr]k_test_[\w-]+$`)

// checkKey never quotes the key.
func checkKey(key string) error {
	var cause string
	switch {
	case testKey.MatchString(key):
		return nil
	case strings.Contains(key, "k_live_"):
		cause = "this is a live key, which would move real money"
	case strings.Contains(key, "sk_org"):
		cause = "this is an organisation key, which does not show whether it is live"
	default:
		cause = "this is not a secret test key"
	}
	return usererr.New("%s", cause).At("stripe.key").Fix("Give a key that starts with sk_test_ or rk_test_, with no spaces or quotes.")
}

// A transport paces every request, retries included, and keeps the key out of what comes back.
type transport struct {
	next    http.RoundTripper
	limiter *rate.Limiter
	key     string
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := t.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRequestBytes))
	if err != nil {
		return nil, err
	}
	reply := *response
	reply.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(t.key), []byte("[stripe.key]"))))
	// Stripe's cure for a 429 is to back off with jitter. stripe-go does so, under the same key, but only when told to.
	if reply.StatusCode == http.StatusTooManyRequests {
		reply.Header.Set("Stripe-Should-Retry", "true")
	}
	return &reply, nil
}

// explain words a failure of the upstream. It does not wrap it, lest it pass for a refusal of the agent's request.
func explain(doing string, err error) error {
	cause, remedy := err.Error(), "Check the network and stripe.url, or use stripe.mode: embedded."
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		cause = fmt.Sprintf("Stripe answered %d: %s", refusal.HTTPStatusCode, refusal.Msg)
		switch status := refusal.HTTPStatusCode; {
		case status == http.StatusUnauthorized, status == http.StatusForbidden:
			remedy = "Check that stripe.key is valid, and may write customers, payment intents, charges, refunds and disputes."
		case isVerdict(refusal):
			remedy = "Replay this case with stripe.mode: embedded."
		default:
			remedy = "Try again later, or use stripe.mode: embedded."
		}
	}
	return usererr.New("test mode could not %s: %.500s", doing, strings.TrimSuffix(cause, ".")).Fix("%s", remedy)
}

// isVerdict tells what Stripe thinks of a request from trouble with the key or the service.
func isVerdict(refusal *sdk.Error) bool {
	status := refusal.HTTPStatusCode
	return status == http.StatusBadRequest || status == http.StatusPaymentRequired || status == http.StatusNotFound
}
