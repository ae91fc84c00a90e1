package tap

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail/mailapi"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
)

// A router takes the gateway's requests to the trial that is running.
type router struct{ taps *Taps }

func (r router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// A write that the agent sent takes effect even if the agent does not wait for the reply.
	request = request.WithContext(context.WithoutCancel(request.Context()))
	if !r.during(func(t *Trial) { t.route(w, request) }) {
		http.Error(w, "replaydiff: no case is being replayed", http.StatusServiceUnavailable)
	}
}

func (r router) Unreadable(host string, why httpproxy.Unreadable) {
	r.during(func(t *Trial) { httpproxy.BlockUnreadable(t.journal, host, why) })
}

// Refused records a connection that went round the taps, and that the sandbox stopped.
func (t *Taps) Refused(to netip.AddrPort) {
	router{t}.during(func(t *Trial) { httpproxy.BlockDirect(t.journal, to) })
}

// during runs f before the running trial ends. It reports false if none is running.
func (r router) during(f func(*Trial)) bool {
	t := r.taps.trial.Load()
	if t == nil {
		return false
	}
	t.requests.RLock()
	defer t.requests.RUnlock()
	if !t.ended {
		f(t)
	}
	return !t.ended
}

// route puts our own services before the stubs, so that a broad stub cannot swallow a refund.
func (t *Trial) route(w http.ResponseWriter, r *http.Request) {
	if t.taps.web.IsOwn(r) {
		model.Readdress(r)
	}
	stub, endpoint := t.taps.network.stubs.Find(r), model.Find(r)
	switch {
	case t.taps.web.IsOwn(r), httpproxy.Host(r) == stripeHost:
		t.serveStripe(w, r)
	case mailapi.Serves(r):
		t.mailAPI.ServeHTTP(w, r)
	case endpoint != nil && (t.models.Serves(endpoint) || stub == nil):
		t.models.Serve(endpoint, w, r)
	case stub != nil:
		httpproxy.ServeStub(stub, t.journal, t.gate, w, r)
	default:
		httpproxy.Block(t.journal, w, r)
	}
}
