// Package web is the gateway for an agent's HTTP.
//
// One loopback port takes requests in every way that they can come: straight to it,
// through it as a proxy, or in TLS that was meant for another host. Only
// the addresses in network.allow are passed on. All else goes to the handler.
package web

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

// A Handler answers the requests that a gateway does not pass on.
type Handler interface {
	http.Handler
	// Unreadable is told of a connection that gave no request, with its host if that is known.
	Unreadable(host string, why Unreadable)
}

// A Gateway lives as long as its worker.
type Gateway struct {
	redirect *Redirect
	handler  Handler
	port     net.Listener
	// opened hands the server each connection once any TLS around it is off.
	opened *queue
	server *http.Server

	// ctx ends with the gateway, and takes the connections that the server does not own with it.
	ctx   context.Context
	close context.CancelFunc
	tasks sync.WaitGroup
}

// Listen starts a gateway on a free loopback port.
func Listen(redirect *Redirect, handler Handler) (*Gateway, error) {
	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the HTTP gateway: %w", err)
	}
	g := &Gateway{redirect: redirect, handler: handler, port: port}
	g.ctx, g.close = context.WithCancel(context.Background())
	g.opened = &queue{conns: make(chan net.Conn), done: g.ctx.Done(), addr: port.Addr()}
	g.server = &http.Server{
		Handler:           http.HandlerFunc(g.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // agents hang up in all sorts of ways
	}
	g.tasks.Go(g.accept)
	g.tasks.Go(func() { _ = g.server.Serve(g.opened) }) // ends at Close
	return g, nil
}

// Port is where the gateway listens, on 127.0.0.1.
func (g *Gateway) Port() int { return g.port.Addr().(*net.TCPAddr).Port }

// URL is the gateway's own address.
func (g *Gateway) URL() string { return "http://" + g.port.Addr().String() }

// IsOwn reports whether a request is for the gateway's own address, rather than for another host.
func (g *Gateway) IsOwn(r *http.Request) bool {
	host := Host(r)
	return strings.HasSuffix(r.Host, fmt.Sprint(":", g.Port())) && (host == "127.0.0.1" || host == "localhost")
}

// Host is the name that a request is for, without a port.
func Host(r *http.Request) string { return hostOf(r.Host) }

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.TrimSuffix(strings.ToLower(address), ".")
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		g.connect(w, r)
	case r.URL.IsAbs() && g.redirect.allows(r.URL):
		forward.ServeHTTP(w, r)
	default:
		g.handler.ServeHTTP(w, r)
	}
}

// Close ends the gateway and its connections.
func (g *Gateway) Close() error {
	g.close()
	err := errors.Join(g.port.Close(), g.server.Close())
	g.tasks.Wait()
	return err
}
