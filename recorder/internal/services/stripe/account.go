package stripe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// An Account serves Stripe's API to one trial of one case. It is safe for concurrent use.
type Account struct {
	journal *journal.Journal
	apiKey  string
	// announce, if set, is told the events of a write, under the lock.
	announce func([]object)
	*accountState
}

// An accountState is what all callers of an account see.
type accountState struct {
	store    *Store
	serve    handler // for requests that are to take effect
	keys     keyring
	requests atomic.Int64

	mu      sync.Mutex // one request runs at a time, so two refunds cannot both take what remains
	written overlay
	serial  int
	events  int
	// appVersion is the API version that the application last named.
	appVersion string
}

// Account opens the account as it stood at j.At(), for callers that present the key.
// What they do is noted in j.
func (s *Store) Account(j *journal.Journal, key string) *Account {
	account := &Account{journal: j, apiKey: key, accountState: &accountState{store: s, written: overlay{}}}
	account.serve = func(v *view, r *request) (object, error) { return r.route.serve(v, r) }
	if s.upstream != nil {
		account.serve = newTwins(s.upstream).serve
	}
	return account
}

// For opens the same account for another caller.
func (a *Account) For(j *journal.Journal, key string) *Account {
	return &Account{journal: j, apiKey: key, accountState: a.accountState}
}

// A reply has a result or a refusal.
type reply struct {
	result   object
	refusal  *sdk.Error
	replayed bool
	original string // the id of the request that a replay repeats
	kind     string // of the write
}

func (r reply) status() int {
	if r.refusal != nil {
		return r.refusal.HTTPStatusCode
	}
	return http.StatusOK
}

// ServeHTTP answers whatever host the request names.
func (a *Account) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	a.handle(w, httpRequest, a.answer)
}

func (a *Account) handle(w http.ResponseWriter, httpRequest *http.Request, decide func(context.Context, *request, *sdk.Error) reply) {
	started := a.journal.Millis()
	r, refusal := a.read(httpRequest)
	r.requestID = fmt.Sprintf("req_%014d", a.requests.Add(1))
	// A write that has arrived takes effect even if the agent hangs up, as at Stripe.
	answer := decide(context.WithoutCancel(httpRequest.Context()), r, refusal)
	a.recordEvent(r, answer, started)
	a.send(w, r, answer)
}

// answer takes a request through idempotency to its endpoint, unless it has been refused already.
func (a *Account) answer(ctx context.Context, r *request, refusal *sdk.Error) reply {
	if r.route == nil {
		a.recordBlocked(r, whatIsServed)
		return reply{refusal: refusal}
	}
	refuse := func(refusal *sdk.Error) reply { return a.run(ctx, r, refusing(refusal)) }
	if refusal != nil {
		return refuse(refusal)
	}
	if refusal := a.blockUnknowable(ctx, r); refusal != nil {
		return reply{refusal: refusal}
	}
	return a.keys.once(r, func() reply { return a.run(ctx, r, a.serve) }, refuse)
}

func refusing(refusal *sdk.Error) handler {
	return func(*view, *request) (object, error) { return nil, refusal }
}

// run applies a handler to the account. What it writes is kept whole or not at all.
func (a *Account) run(ctx context.Context, r *request, serve handler) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	v, answer, actions := a.try(ctx, r, serve)
	if answer.refusal == nil {
		if made := a.addEvents(v, r); len(made) > 0 && a.announce != nil {
			a.announce(made)
		}
		a.commit(v)
		a.doubtEarlierEvents(r, answer.result)
		if len(actions) > 0 {
			actions[0].Minted = v.minted
		}
	}
	for _, doubt := range v.doubts {
		a.journal.Doubt(doubt)
	}
	a.recordActions(actions, r, answer)
	return answer
}

// try applies a handler to a view, and leaves the account as it is. The caller holds the lock.
func (a *Account) try(ctx context.Context, r *request, serve handler) (*view, reply, []recorder.Action) {
	v := a.view(ctx)
	var answer reply
	v.version, v.previews = r.version, r.route.verb == verbPreview
	result, err := serve(v, r)
	if err == nil {
		answer.result = inShape(v.render(result, r.expansions()), r.version)
	} else if !errors.As(err, &answer.refusal) {
		v.fail(err)
	}
	if v.previews {
		v.written, v.minted, v.serial = overlay{}, nil, a.serial
	}
	before := a.view(ctx)
	actions := describe(before, v, r, answer)
	if err := errors.Join(v.err, before.err); err != nil {
		a.journal.Fail(fmt.Errorf("stripe: %s: %w", r.route.pattern, err))
		return v, reply{refusal: internalError()}, nil
	}
	answer.kind = kindOf(actions)
	return v, answer, actions
}

func (a *Account) view(ctx context.Context) *view {
	v := a.store.view(ctx, a.journal.At())
	v.now, v.started = a.journal.Now(), time.Now()
	v.earlier, v.serial = a.written, a.serial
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

func (a *Account) send(w http.ResponseWriter, r *request, answer reply) {
	header := w.Header()
	header.Set("Request-Id", r.requestID)
	header.Set("Stripe-Version", cmp.Or(r.version, sdk.APIVersion))
	if r.idempotencyKey != "" {
		header.Set("Idempotency-Key", r.idempotencyKey)
	}
	if r.method == http.MethodPost {
		header.Set("Original-Request", cmp.Or(answer.original, r.requestID))
	}
	// Only a request that met another with its key, or a limit, can end otherwise the next time.
	if status := answer.status(); r.method == http.MethodPost && status != http.StatusTooManyRequests && status < http.StatusInternalServerError {
		header.Set("Stripe-Should-Retry", strconv.FormatBool(status == http.StatusConflict))
	}
	if answer.replayed {
		header.Set("Idempotent-Replayed", "true")
	}
	answer.write(w)
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	body := r.result
	if r.refusal != nil {
		refusal := *r.refusal
		refusal.HTTPStatusCode = 0 // not part of Stripe's body
		body = object{"error": &refusal}
	}
	w.WriteHeader(r.status())
	_ = json.NewEncoder(w).Encode(body) // the agent may have hung up
}
