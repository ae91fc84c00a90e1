package stripe

import (
	"net/http"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

type session struct {
	service.Stateless
	account *Account
	trial   *service.Trial
	worker  service.Worker
}

// Serve also takes whatever comes to the proxy's own address, since Stripe's SDKs allow no path in theirs.
func (s session) Serve(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case !s.worker.IsOwn(r) && httpproxy.Host(r) != "api.stripe.com":
		return false
	case !httpproxy.IsWrite(r), isPreview(r):
		s.account.ServeHTTP(w, r)
		return true
	}
	s.account.Classify(r) // takes the body in, so that a slow sender does not hold the gate
	account, answered := *s.account, make(chan struct{})
	defer close(answered)
	account.announce = func(made []object) { s.trial.Announce(asWebhooks(made), answered) }
	reply := s.trial.Gate.Pass(&effect{account: &account, request: r})
	if reply.NoRetry() {
		reply.Header().Set("Stripe-Should-Retry", "false")
	}
	reply.Send(w)
	return true
}

func (s session) TimePassed() { s.account.ForgetKeys() }

// An effect is a write as the gate sees it.
type effect struct {
	account *Account
	request *http.Request
	call    Call
}

func (e *effect) Describe() recorder.Send {
	e.call = e.account.Classify(e.request)
	return recorder.Send{
		Wire: recorder.WireStripe, Kind: e.call.Kind, IdempotencyKey: e.call.IdempotencyKey, Digest: e.call.Digest,
		Amount: e.call.Amount, Currency: e.call.Currency,
	}
}

func (e *effect) Make(reply *writegate.Reply) bool {
	e.account.ServeHTTP(reply, e.request)
	return !e.call.Replay && reply.Status() == http.StatusOK
}

func (e *effect) Pretend(reply *writegate.Reply) { e.account.Pretend(reply, e.request) }

func (e *effect) Refuse(reply *writegate.Reply, reason string) {
	e.account.Refuse(reply, e.request, http.StatusForbidden, reason)
}

func (e *effect) Fail(reply *writegate.Reply, status int) {
	WriteError(reply, status, writegate.FailureText(status))
}
