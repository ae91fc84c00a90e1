package httpproxy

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

func (p *Proxy) accept() {
	for {
		conn, err := p.port.Accept()
		if err != nil {
			return
		}
		p.tasks.Go(func() { p.open(peeked{conn, bufio.NewReader(conn)}, "") })
	}
}

// connect answers a proxy's CONNECT. Unless the address is allowed, the tunnel ends here.
func (p *Proxy) connect(w http.ResponseWriter, r *http.Request) {
	if p.redirect.allowsAddress(r.Host) {
		p.tunnel(w, r.Host)
	} else if conn, ok := establish(w); ok {
		p.open(conn, Host(r))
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
func (p *Proxy) open(raw peeked, host string) {
	stop := context.AfterFunc(p.ctx, func() { raw.Close() })
	defer stop()
	first, err := raw.reader.Peek(1)
	switch {
	case err != nil: // it was never used
		raw.Close()
	case first[0] == tlsHandshake:
		p.openTLS(raw, host)
	case first[0] < 'A' || first[0] > 'Z':
		p.handler.Unreadable(host, NotHTTP)
		raw.Close()
	default:
		p.opened.add(raw)
	}
}

func (p *Proxy) openTLS(raw peeked, host string) {
	conn := tls.Server(raw, &tls.Config{
		NextProtos: []string{"http/1.1", "h2"}, // the second only for a client that speaks nothing else
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host = cmp.Or(hostOf(hello.ServerName), host)
			return p.redirect.authority.certificateFor(cmp.Or(host, "127.0.0.1"))
		},
	})
	if err := conn.HandshakeContext(p.ctx); err != nil {
		p.handler.Unreadable(host, Untrusted)
		conn.Close()
		return
	}
	p.opened.add(conn)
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
