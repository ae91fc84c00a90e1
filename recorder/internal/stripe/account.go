package stripe

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/stripe/form"
)

const maxRequestBytes = 10 << 20

// An Account serves Stripe's API to one trial of one case. It is safe for concurrent use.
type Account struct {
	store    *Store
	journal  *journal.Journal
	apiKey   string
	keys     keyring
	requests atomic.Int64

	mu      sync.Mutex // one request runs at a time, so two refunds cannot both take what remains
	written overlay
	serial  int
}

// Account opens the account as it stood at j.At(), for callers that present the key.
// What they do is noted in j.
func (s *Store) Account(j *journal.Journal, key string) *Account {
	return &Account{store: s, journal: j, apiKey: key, written: overlay{}}
}

// A request is a call after routing and decoding.
type request struct {
	method, path   string
	route          *route // nil if the endpoint is not served
	ids            []string
	params         object
	idempotencyKey string
}

// id is the last id in the path.
func (r *request) id() string {
	if len(r.ids) == 0 {
		return ""
	}
	return r.ids[len(r.ids)-1]
}

// A reply has a result or a refusal.
type reply struct {
	result   object
	refusal  *sdk.Error
	replayed bool
}

func (r reply) status() int {
	if r.refusal != nil {
		return r.refusal.HTTPStatusCode
	}
	return http.StatusOK
}

func (a *Account) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	started := a.journal.Millis()
	// A write that has arrived takes effect even if the agent hangs up, as at Stripe.
	ctx := context.WithoutCancel(httpRequest.Context())

	r, refusal := read(w, httpRequest)
	if !a.authorized(httpRequest) {
		refusal = withStatus(http.StatusUnauthorized, invalid("", "", "Invalid API Key provided. Use the one in STRIPE_API_KEY."))
	}
	answer := a.answer(ctx, r, refusal)
	a.recordEvent(r, answer, started)
	a.send(w, r, answer)
}

// answer takes a request through idempotency to its endpoint, unless it has been refused already.
func (a *Account) answer(ctx context.Context, r *request, refusal *sdk.Error) reply {
	if r.route == nil {
		a.recordBlocked(r)
		return reply{refusal: refusal}
	}
	refuse := func(refusal *sdk.Error) reply {
		return a.run(ctx, r, func(*view, *request) (object, error) { return nil, refusal })
	}
	if refusal != nil {
		return refuse(refusal)
	}
	return a.keys.once(r, func() reply { return a.run(ctx, r, r.route.serve) }, refuse)
}

// run applies a handler to the account. What it writes is kept whole or not at all.
func (a *Account) run(ctx context.Context, r *request, serve handler) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	v := a.view(ctx)
	var answer reply
	result, err := serve(v, r)
	if err == nil {
		answer.result = v.render(result, r.expansions())
	} else if !errors.As(err, &answer.refusal) {
		v.fail(err)
	}
	before := a.view(ctx)
	actions := describe(before, r, answer)
	if err := errors.Join(v.err, before.err); err != nil {
		a.journal.Fault(fmt.Errorf("stripe: %s: %w", r.route.pattern, err))
		return reply{refusal: internalError()}
	}
	if answer.refusal == nil {
		a.commit(v)
	}
	a.recordActions(actions, r, answer)
	return answer
}

func (a *Account) view(ctx context.Context) *view {
	v := a.store.view(ctx, a.journal.At())
	v.now, v.earlier, v.serial = a.journal.Now(), a.written, a.serial
	return v
}

func (a *Account) commit(v *view) {
	for k, objects := range v.written {
		for _, o := range objects {
			a.written.put(k, o)
		}
	}
	for _, id := range v.minted {
		a.journal.Mint(id)
	}
	a.serial = v.serial
}

func (a *Account) authorized(r *http.Request) bool {
	key, _, basic := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		key = token
	}
	return key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(a.apiKey)) == 1
}

// read routes and decodes a request. With a refusal it still returns what could be understood.
func read(w http.ResponseWriter, httpRequest *http.Request) (*request, *sdk.Error) {
	r := &request{
		method:         httpRequest.Method,
		path:           httpRequest.URL.Path,
		idempotencyKey: httpRequest.Header.Get("Idempotency-Key"),
	}
	values, refusal := readForm(w, httpRequest)
	r.params = values
	if r.route, r.ids = match(r.method, r.path); r.route == nil {
		return r, withStatus(http.StatusNotFound, invalid("", "",
			"Unrecognized request URL (%s: %.255s). replaydiff's Stripe does not serve it.", r.method, r.path))
	}
	if refusal != nil {
		return r, refusal
	}
	if r.params, refusal = r.route.params.decode(values); refusal != nil {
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
func readForm(w http.ResponseWriter, r *http.Request) (map[string]any, *sdk.Error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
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

func (a *Account) send(w http.ResponseWriter, r *request, answer reply) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Request-Id", fmt.Sprintf("req_%014d", a.requests.Add(1)))
	if r.idempotencyKey != "" {
		header.Set("Idempotency-Key", r.idempotencyKey)
	}
	if answer.replayed {
		header.Set("Idempotent-Replayed", "true")
	}
	body := answer.result
	if answer.refusal != nil {
		refusal := *answer.refusal
		refusal.HTTPStatusCode = 0 // not part of Stripe's body
		body = object{"error": &refusal}
	}
	w.WriteHeader(answer.status())
	_ = json.NewEncoder(w).Encode(body) // the agent may have hung up
}
