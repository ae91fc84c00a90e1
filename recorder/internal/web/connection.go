package web

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
)

// tlsHandshake is the first byte of every TLS connection.
const tlsHandshake = 0x16

func (g *Gateway) accept() {
	for {
		conn, err := g.port.Accept()
		if err != nil {
			return
		}
		g.tasks.Go(func() { g.open(peeked{conn, bufio.NewReader(conn)}, "") })
	}
}

// connect answers a proxy's CONNECT. Unless the address is allowed, the tunnel ends here.
func (g *Gateway) connect(w http.ResponseWriter, r *http.Request) {
	if g.redirect.allowsAddress(r.Host) {
		g.tunnel(w, r.Host)
	} else if conn, ok := establish(w); ok {
		g.open(conn, Host(r))
	}
}

// establish takes the connection from the server, and tells the client that its tunnel is open.
func establish(w http.ResponseWriter) (peeked, bool) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return peeked{}, false
	}
	_, _ = conn.Write([]byte("HTTP/1.1 200 Connection established\r\n\r\n")) // a failure shows at the next read
	return peeked{conn, buffered.Reader}, true
}

// open takes any TLS off a connection, and hands it to the server.
func (g *Gateway) open(raw peeked, host string) {
	stop := context.AfterFunc(g.ctx, func() { raw.Close() })
	defer stop()
	first, err := raw.reader.Peek(1)
	switch {
	case err != nil: // it was never used
		raw.Close()
	case first[0] == tlsHandshake:
		g.openTLS(raw, host)
	case first[0] < 'A' || first[0] > 'Z':
		g.handler.Unreadable(host, NotHTTP)
		raw.Close()
	default:
		g.opened.add(raw)
	}
}

func (g *Gateway) openTLS(raw peeked, host string) {
	conn := tls.Server(raw, &tls.Config{
		NextProtos: []string{"http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host = cmp.Or(hostOf(hello.ServerName), host)
			return g.redirect.authority.certificateFor(cmp.Or(host, "127.0.0.1"))
		},
	})
	if err := conn.HandshakeContext(g.ctx); err != nil {
		g.handler.Unreadable(host, Untrusted)
		conn.Close()
		return
	}
	g.opened.add(conn)
}

// A peeked connection has been read ahead.
type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.reader.Read(b) }

// A queue is a listener whose connections come from our own code.
type queue struct {
	conns chan net.Conn
	done  <-chan struct{}
	addr  net.Addr
}

func (q *queue) add(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.done:
		conn.Close()
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.done:
		return nil, net.ErrClosed
	}
}

func (q *queue) Addr() net.Addr { return q.addr }
func (q *queue) Close() error   { return nil }
