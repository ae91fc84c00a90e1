package tap

import (
	"net/http"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

const stripeHost = "api.stripe.com"

func (t *Trial) serveStripe(w http.ResponseWriter, r *http.Request) {
	if !httpproxy.IsWrite(r) {
		t.stripe.ServeHTTP(w, r)
		return
	}
	t.stripe.Classify(r) // takes the body in, so that a slow sender does not hold the gate
	t.gate.Pass(&stripeWrite{account: t.stripe, request: r}).Send(w)
}

// A stripeWrite is a request to Stripe as the gate sees it.
type stripeWrite struct {
	account *stripe.Account
	request *http.Request
	call    stripe.Call
}

func (s *stripeWrite) Describe() recorder.Send {
	s.call = s.account.Classify(s.request)
	return recorder.Send{
		Wire: recorder.WireStripe, Kind: s.call.Kind, IdempotencyKey: s.call.IdempotencyKey, Digest: s.call.Digest,
		Amount: s.call.Amount, Currency: s.call.Currency,
	}
}

func (s *stripeWrite) Make(reply *writegate.Reply) bool {
	s.account.ServeHTTP(reply, s.request)
	return !s.call.Replay && reply.Status() == http.StatusOK
}

func (s *stripeWrite) Pretend(reply *writegate.Reply) { s.account.Pretend(reply, s.request) }

func (s *stripeWrite) Refuse(reply *writegate.Reply, reason string) {
	s.account.Refuse(reply, s.request, http.StatusForbidden, reason)
}

func (s *stripeWrite) Fail(reply *writegate.Reply, status int) {
	stripe.WriteError(reply, status, writegate.FailureText(status))
}
