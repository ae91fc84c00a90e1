// Package appproxy passes HTTP calls on to a process of the team's application, and writes each to the journal.
package appproxy

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/excerpt"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// A Target is a process, and the loopback port on which it listens.
type Target struct {
	Name string
	Port int
}

// Transport reaches a loopback port on either address, as a server that asks for localhost may get either.
// It keeps no connection, since a process may be started again.
var Transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: Dial}

// Dial connects to the port of address on loopback, whatever its host.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, _ := net.SplitHostPort(address)
	conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		if conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort("::1", port)); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

// Calls are those of one trial. They are safe for concurrent use.
type Calls struct {
	ctx context.Context
	end context.CancelFunc
	// LostReply is nil but in the drill of that fault.
	LostReply *LostReply

	mu      sync.Mutex
	pending map[*call]string
	running sync.WaitGroup
}

// New takes calls until [Calls.End]. LostReply may be nil.
func New(lost *LostReply) *Calls {
	c := &Calls{LostReply: lost, pending: map[*call]string{}}
	c.ctx, c.end = context.WithCancel(context.Background())
	return c
}

// Pending names the calls that are under way.
func (c *Calls) Pending() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Values(c.pending))
}

// End breaks off the calls that are under way, and returns once they are in the journal.
func (c *Calls) End() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
}

func (c *Calls) add(one *call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return false
	}
	c.pending[one] = one.line()
	c.running.Add(1)
	return true
}

func (c *Calls) remove(one *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.pending, one)
}

// Serve passes a call on, in the name of j's actor. A write goes on even if the caller hangs up.
func (c *Calls) Serve(j *journal.Journal, to Target, w http.ResponseWriter, r *http.Request) {
	one := &call{journal: j, to: to, request: r, millis: j.Millis()}
	if !c.add(one) {
		http.Error(w, "replaydiff: no case is being replayed", http.StatusServiceUnavailable)
		return
	}
	defer c.running.Done()
	defer c.remove(one)
	defer one.record() // also after the panic with which the proxy gives up a reply

	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	if !httpproxy.IsWrite(r) {
		defer context.AfterFunc(r.Context(), cancel)()
	}
	proxy := &httputil.ReverseProxy{
		Rewrite: one.rewrite, Transport: Transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ModifyResponse: func(reply *http.Response) error {
			if one.answered(reply); isStream(reply) {
				c.remove(one)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			httpproxy.WriteError(w, http.StatusBadGateway, "replaydiff: app."+to.Name+" gave no reply")
		},
	}
	if c.LostReply != nil && j.Actor() == recorder.ActorAgent && httpproxy.IsWrite(r) {
		c.LostReply.serve(j, proxy, w, r.WithContext(ctx))
		return
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
}

// isStream reports a reply that stays open for as long as the caller listens, and so is no work under way.
func isStream(reply *http.Response) bool {
	return reply.StatusCode == http.StatusSwitchingProtocols ||
		!httpproxy.IsWrite(reply.Request) && strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream")
}

type call struct {
	journal *journal.Journal
	to      Target
	request *http.Request
	millis  float64

	status         int
	sent, received excerpt.Body
}

// line leaves out the query, where keys are often put.
func (c *call) line() string {
	return fmt.Sprintf("%.20s %s%.500s", c.request.Method, c.to.Name, c.request.URL.Path)
}

func (c *call) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host = "http", net.JoinHostPort("127.0.0.1", strconv.Itoa(c.to.Port))
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	r.Out.Header.Del("Accept-Encoding") // so that the reply can be read
	if r.In.TLS != nil {
		r.Out.Header.Set("X-Forwarded-Proto", "https")
	}
	if r.Out.Body != nil {
		r.Out.Body = c.sent.Watch(r.Out.Body)
	}
}

func (c *call) answered(reply *http.Response) {
	if c.status = reply.StatusCode; c.status != http.StatusSwitchingProtocols {
		reply.Body = c.received.Watch(reply.Body)
	}
}

func (c *call) record() {
	hidden := excerpt.Credentials(c.request)
	event := recorder.Event{
		Millis: c.millis, Wire: recorder.WireApp, Summary: excerpt.Withhold(c.line(), hidden), Outcome: strconv.Itoa(c.status),
		Failed: c.status == 0 || c.status >= http.StatusBadRequest,
		Detail: recorder.Fields{"process": c.to.Name, "end_ms": c.journal.Millis(), "write": httpproxy.IsWrite(c.request)},
	}
	if c.status == 0 {
		event.Outcome = "no reply"
	}
	key, reply := excerpt.Of(c.request.Header.Get("Idempotency-Key"), nil), c.received.Text(hidden)
	for name, value := range map[string]string{
		"query": excerpt.Of(c.request.URL.RawQuery, hidden), "request": c.sent.Text(hidden), "reply": reply, "idempotency_key": key,
	} {
		if value != "" {
			event.Detail[name] = value
		}
	}
	c.journal.Event(event)
	if c.status >= http.StatusBadRequest && httpproxy.IsWrite(c.request) && c.journal.Actor() == recorder.ActorAgent {
		c.journal.Action(recorder.Action{
			Kind: kinds.App + c.to.Name, Status: recorder.Refused, Source: recorder.Observed, IdempotencyKey: key,
			Fields:  recorder.Fields{"method": fmt.Sprintf("%.20s", c.request.Method), "path": excerpt.Of(c.request.URL.Path, hidden)},
			Refusal: strings.TrimSpace(fmt.Sprintf("%d %s %.200s", c.status, http.StatusText(c.status), strings.Join(strings.Fields(reply), " "))),
		})
	}
}
