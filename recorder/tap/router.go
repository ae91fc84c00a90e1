package tap

import (
	"context"
	"net/http"
	"net/netip"
	"slices"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A router takes the gateway's requests to the trial that is running.
type router struct{ taps *Taps }

func (r router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// A write that the agent sent takes effect even if the agent does not wait for the reply.
	request = request.WithContext(context.WithoutCancel(request.Context()))
	if request.Header.Get("Content-Encoding") != "" { // its length says nothing of its size
		defer large.Admit(-1)()
	} else {
		body := large.NewReader(request.Body, request.ContentLength)
		defer body.Close()
		request.Body = body
	}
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

func (t *Trial) route(w http.ResponseWriter, r *http.Request) {
	taken := slices.ContainsFunc(each[service.Server](t.sessions), func(s service.Server) bool { return s.Serve(w, r) }) ||
		slices.ContainsFunc(each[service.Blocker](t.sessions), func(b service.Blocker) bool { return b.Block(w, r) })
	if !taken {
		httpproxy.Block(t.journal, w, r)
	}
}
