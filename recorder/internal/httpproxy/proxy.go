// Package httpproxy is the proxy for an agent's HTTP.
//
// One loopback port takes requests in every way that they can come: straight to it,
// through it as a proxy, or in TLS that was meant for another host. Only
// the addresses in network.allow are passed on. All else goes to the handler.
package httpproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// A Handler answers the requests that a proxy does not pass on.
type Handler interface {
	http.Handler
	// Unreadable is told of a connection that gave no request, with its host if that is known.
	Unreadable(host string, why Unreadable)
}

// A Proxy lives as long as its worker.
type Proxy struct {
	redirect *Redirect
	handler  Handler
	port     net.Listener
	// opened hands the server each connection once any TLS around it is off.
	opened *queue
	server *http.Server

	// ctx ends with the proxy, and takes the connections that the server does not own with it.
	ctx   context.Context
	close context.CancelFunc
	tasks sync.WaitGroup
}

// Listen starts a proxy on a free loopback port.
func Listen(redirect *Redirect, handler Handler) (*Proxy, error) {
	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the HTTP gateway: %w", err)
	}
	p := &Proxy{redirect: redirect, handler: handler, port: port}
	p.ctx, p.close = context.WithCancel(context.Background())
	p.opened = &queue{conns: make(chan net.Conn), done: p.ctx.Done(), addr: port.Addr()}
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // agents hang up in all sorts of ways
	}
	p.tasks.Go(p.accept)
	p.tasks.Go(func() { _ = p.server.Serve(p.opened) }) // ends at Close
	return p, nil
}

// Port is where the proxy listens, on 127.0.0.1.
func (p *Proxy) Port() int { return p.port.Addr().(*net.TCPAddr).Port }

// URL is the proxy's own address.
func (p *Proxy) URL() string { return "http://" + p.port.Addr().String() }

// IsOwn reports whether a request is for the proxy's own address, rather than for another host.
func (p *Proxy) IsOwn(r *http.Request) bool {
	host := Host(r)
	return strings.HasSuffix(r.Host, fmt.Sprint(":", p.Port())) && (host == "127.0.0.1" || host == "localhost")
}

// Host is the name that a request is for, without a port.
func Host(r *http.Request) string { return hostOf(r.Host) }

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.TrimSuffix(strings.ToLower(address), ".")
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.connect(w, r)
	case r.URL.IsAbs() && p.redirect.allows(r.URL):
		forward.ServeHTTP(w, r)
	default:
		p.handler.ServeHTTP(w, r)
	}
}

// Close ends the proxy and its connections.
func (p *Proxy) Close() error {
	p.close()
	err := errors.Join(p.port.Close(), p.server.Close())
	p.tasks.Wait()
	return err
}
