package tap

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"slices"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder/internal/appproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A router takes the gateway's requests to the trial that is running.
type router struct {
	taps *Taps
	from *actor
	// to is set where every request is for one process of the application.
	to *Process
}

func (r router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if to, t := cmp.Or(r.to, r.taps.calledBy(r.from, request)), r.taps.trial.Load(); to != nil && t != nil {
		// Not under the trial's lock: the process calls the services in its turn, and would wait behind whoever waits for the lock.
		t.calls.Serve(t.journal.As(r.from.name), appproxy.Target{Name: to.Name, Port: to.Port}, w, request)
		return
	}
	r.from.requests.Add(1)
	defer r.from.requests.Add(-1)
	// A write that the agent sent takes effect even if the agent does not wait for the reply.
	request = request.WithContext(context.WithoutCancel(request.Context()))
	if request.Header.Get("Content-Encoding") != "" { // its length says nothing of its size
		defer large.Admit(-1)()
	} else {
		body := large.NewReader(request.Body, request.ContentLength)
		defer body.Close()
		request.Body = body
	}
	if !r.during(func(t *Trial) { t.route(r.from, w, request) }) {
		http.Error(w, "replaydiff: no case is being replayed", http.StatusServiceUnavailable)
	}
}

func (r router) Unreadable(host string, why httpproxy.Unreadable) {
	r.during(func(t *Trial) { httpproxy.BlockUnreadable(t.journal.As(r.from.name), host, why) })
}

// Refused records a connection that went round the taps, and that the sandbox stopped.
func (t *Taps) Refused(to netip.AddrPort) { t.RefusedTo(t.name, to) }

// RefusedTo is [Taps.Refused] for any actor.
func (t *Taps) RefusedTo(actor string, to netip.AddrPort) {
	router{taps: t}.during(func(t *Trial) { httpproxy.BlockDirect(t.journal.As(actor), to) })
}

// Bypassed returns what records an actor's call that went round the taps, to a host's name or a Unix socket. No actor means the agent.
func (t *Taps) Bypassed(actor string) func(target string) {
	return func(target string) {
		router{taps: t}.during(func(trial *Trial) { httpproxy.BlockBypass(trial.journal.As(cmp.Or(actor, t.name)), target) })
	}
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

func (t *Trial) route(from *actor, w http.ResponseWriter, r *http.Request) {
	sessions := t.sessionsOf[from]
	taken := slices.ContainsFunc(each[service.Server](sessions), func(s service.Server) bool { return s.Serve(w, r) }) ||
		slices.ContainsFunc(each[service.Blocker](sessions), func(b service.Blocker) bool { return b.Block(w, r) })
	if !taken {
		httpproxy.Block(t.journal.As(from.name), w, r)
	}
}
