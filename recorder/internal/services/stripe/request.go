package stripe

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"io"
	"net/http"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/form"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

const maxRequestBytes = 10 << 20

// A request is a call after routing and decoding.
type request struct {
	method, path   string
	route          *route // nil if the endpoint is not served
	ids            []string
	params         object
	idempotencyKey string
	version        string // of the API, if the caller names one
	connected      string // the account on whose behalf the call is made, if any
	requestID      string
	malformed      bool // it was refused on its parameters alone
}

// id is the last id in the path.
func (r *request) id() string {
	if len(r.ids) == 0 {
		return ""
	}
	return r.ids[len(r.ids)-1]
}

// read routes, decodes and authenticates a request. With a refusal it still returns what could be understood.
func (a *Account) read(httpRequest *http.Request) (*request, *sdk.Error) {
	r, refusal := parse(httpRequest)
	r.malformed = refusal != nil
	if !a.authorized(httpRequest) {
		refusal = errorFor(http.StatusUnauthorized, "Invalid API Key provided. Use the one in STRIPE_API_KEY.")
	}
	return r, refusal
}

func (a *Account) authorized(r *http.Request) bool {
	key, _, basic := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		key = token
	}
	return key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(a.apiKey)) == 1
}

func parse(httpRequest *http.Request) (*request, *sdk.Error) {
	r := &request{
		method:         httpRequest.Method,
		path:           httpRequest.URL.Path,
		idempotencyKey: httpRequest.Header.Get("Idempotency-Key"),
		version:        httpRequest.Header.Get("Stripe-Version"),
		connected:      httpRequest.Header.Get("Stripe-Account"),
	}
	values, refusal := readForm(httpRequest)
	r.params = values
	if r.route, r.ids = match(r.method, r.path); r.route == nil {
		return r, withStatus(http.StatusNotFound, invalid("", "",
			"Unrecognized request URL (%s: %.255s). replaydiff's Stripe does not serve it.", r.method, r.path))
	}
	takes := spec.Of(r.route.pattern)
	if !takes.In(r.version) {
		return r, withStatus(http.StatusNotFound, invalid("", "", "Stripe has removed %s, from version %s on.", r.route.pattern, takes.Until))
	}
	if refusal != nil {
		return r, refusal
	}
	if r.params, refusal = decode(values, takes, r.version); refusal != nil {
		return r, refusal
	}
	for _, check := range r.route.checks {
		if refusal := check(r.params); refusal != nil {
			return r, refusal
		}
	}
	return r, checkExpansions(r)
}

// readForm reads the body whatever the method, since stripe-go puts the parameters of a DELETE there.
// It leaves the body to be read again.
func readForm(r *http.Request) (map[string]any, *sdk.Error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), failedReader{err}))
	if len(body) > maxRequestBytes {
		return nil, withStatus(http.StatusRequestEntityTooLarge, invalid("", "", "The request is larger than the limit of 10 MiB."))
	}
	if err != nil {
		return nil, invalid("", "", "The request's body could not be read.")
	}
	if len(body) > 0 && strings.Contains(r.Header.Get("Content-Type"), "json") {
		return nil, invalid("", "", "Invalid request: the body must be application/x-www-form-urlencoded, not JSON.")
	}
	values, err := form.Parse(r.URL.RawQuery + "&" + string(body))
	if err != nil {
		return nil, invalid("", "", "Invalid request: %v.", err)
	}
	return values, nil
}

// A failedReader ends a body as it ended the first time, so that half a request never passes for a whole one.
type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, cmp.Or(f.err, io.EOF) }
