package stripe

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Call is what a request would do if it were served now.
type Call struct {
	// Write is true for every method but GET and HEAD.
	Write bool
	// Kind is that of the write's action, such as "refund". A read and an unserved endpoint have none.
	Kind           string
	IdempotencyKey string
	// Digest is equal for requests with the same endpoint and parameters, in whatever order.
	Digest string
	// Replay means that the key is taken, so the request would have no effect.
	Replay bool
	// Invalid means that Stripe's own rules would refuse the write.
	Invalid bool
	// Amount and Currency are the money that the write asks to move, even if it is Invalid. A Replay asks for none.
	Amount   int64
	Currency string
}

// Classify changes and records nothing, and leaves the request's body to be read again.
// The answer holds until the next write, so a caller that enforces a ceiling serves writes one at a time.
func (a *Account) Classify(httpRequest *http.Request) Call {
	r, refusal := a.read(httpRequest)
	call := Call{Write: r.isWrite(), IdempotencyKey: r.idempotencyKey, Digest: r.digest()}
	if !call.Write || r.route == nil {
		call.Invalid = call.Write
		return call
	}
	serve := r.route.serve
	if refusal != nil {
		serve = refusing(refusal)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	_, answer, actions := a.try(context.WithoutCancel(httpRequest.Context()), r, serve)
	call.Kind = kindOf(actions)
	if call.Replay = refusal == nil && a.keys.taken(r); call.Replay {
		return call
	}
	call.Invalid = answer.refusal != nil
	for _, action := range actions {
		if fields := object(action.Fields); movesMoney(action) {
			call.Amount += max(0, fields.number("amount"))
			call.Currency = fields.text("currency")
		}
	}
	return call
}

// Refuse answers with an error and executes nothing. A write is recorded as a refused action, and its key stays unused.
func (a *Account) Refuse(w http.ResponseWriter, httpRequest *http.Request, status int, message string) {
	a.handle(w, httpRequest, func(ctx context.Context, r *request, _ *sdk.Error) reply {
		return a.answer(ctx, r, errorFor(status, message))
	})
}

// Pretend answers a valid write as if it had worked, but stores nothing, leaves its key unused
// and records only an event. Any other request is served as usual.
func (a *Account) Pretend(w http.ResponseWriter, httpRequest *http.Request) {
	if call := a.Classify(httpRequest); !call.Write || call.Invalid || call.Replay {
		a.ServeHTTP(w, httpRequest)
		return
	}
	a.handle(w, httpRequest, func(ctx context.Context, r *request, _ *sdk.Error) reply {
		a.mu.Lock()
		defer a.mu.Unlock()
		v, answer, _ := a.try(ctx, r, r.route.serve)
		v.written = nil // its ids are spent all the same, so that no later object answers to them
		a.commit(v)
		return answer
	})
}

// ForgetKeys drops every idempotency key, as Stripe may after a day.
func (a *Account) ForgetKeys() { a.keys.forget() }

func (r *request) isWrite() bool {
	return r.method != http.MethodGet && r.method != http.MethodHead && (r.route == nil || r.route.verb != verbPreview)
}

func (r *request) digest() string {
	encoded, _ := json.Marshal([]any{r.method, r.path, r.params}) // decoded forms always encode, with their keys in order
	sum := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", sum[:16])
}

func movesMoney(a recorder.Action) bool {
	return a.Kind == actionRefund || a.Kind == actionCredit || a.Kind == actionDisputeClose
}

// kindOf names a write after the money that it moves, or else after its first action.
func kindOf(actions []recorder.Action) string {
	if len(actions) == 0 {
		return ""
	}
	return actions[max(0, slices.IndexFunc(actions, movesMoney))].Kind
}
