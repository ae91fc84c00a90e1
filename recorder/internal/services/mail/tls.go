package mail

import (
	"crypto/tls"
	"net"
	"sync"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// tlsHandshake is the first byte of every TLS connection.
	tlsHandshake = 0x16
	tlsOffer     = "250-STARTTLS\r\n"

	untrusted = "it would not finish TLS. Have its client trust the file that SSL_CERT_FILE names"
	wrongPort = "it began with TLS on SMTP_PORT. Give it SMTPS_PORT instead"
)

// A line is a connection beneath any TLS. It reports a handshake that fails, since a mail may have been behind it.
type line struct {
	net.Conn
	sink *Sink
	// plain is true until the first byte has come to the port that begins without TLS.
	plain bool
	// hidesOffer keeps STARTTLS out of the reply to EHLO. The command still works.
	hidesOffer bool

	mu      sync.Mutex
	shaking *trial // the one that awaits the outcome of a handshake
}

type lines struct {
	net.Listener
	sink  *Sink
	plain bool
}

func (l lines) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &line{Conn: conn, sink: l.sink, plain: l.plain}, nil
}

// watched returns config, with each handshake's start told to its line.
func watched(config *tls.Config) *tls.Config {
	config = config.Clone()
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		hello.Conn.(*line).beginHandshake()
		return config, nil
	}
	return config
}

// noteTLS tells the line of a connection that has come through its handshake.
func noteTLS(c *smtp.Conn) {
	if secure, ok := c.Conn().(*tls.Conn); ok {
		secure.NetConn().(*line).endHandshake("")
	}
}

func (l *line) beginHandshake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.sink.current(); l.shaking == nil && l.sink.admit(t) {
		l.shaking = t
	}
}

// endHandshake takes the reason for a failure, or none.
func (l *line) endHandshake(failure string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.shaking
	if l.shaking = nil; t == nil {
		return
	}
	defer t.arriving.Done()
	if failure != "" {
		const subject = "connect to the mail sink"
		t.journal.Problem(recorder.Problem{
			Code: recorder.Blocked, Subject: subject, Message: "The agent connected to the mail sink, but " + failure + ".",
		})
		t.journal.Event(recorder.Event{Wire: recorder.WireMail, Summary: subject, Outcome: "blocked", Failed: true})
	}
}

func (l *line) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if l.plain && n > 0 {
		if l.plain = false; p[0] == tlsHandshake {
			l.beginHandshake()
			l.endHandshake(wrongPort)
		}
	}
	return n, err
}

func (l *line) Write(p []byte) (int, error) {
	if string(p) == tlsOffer && l.hidesOffer { // the server writes line by line
		return len(p), nil
	}
	return l.Conn.Write(p)
}

func (l *line) Close() error {
	l.endHandshake(untrusted)
	return l.Conn.Close()
}
