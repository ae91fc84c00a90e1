// Package mail records each mail as an action, and delivers nothing. It is an SMTP server,
// and answers the sending calls of SendGrid, Postmark, Resend and Mailgun under any key.
package mail

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

const (
	maxSize = 10 << 20
	// settleTime bounds the wait for a mail that is still arriving when its trial ends.
	settleTime = time.Second
)

// A Sink lives as long as its worker, and is pointed at the journal of each trial.
type Sink struct {
	plain, secure net.Listener // the first offers STARTTLS, and the second begins with TLS
	server        *smtp.Server
	serving       sync.WaitGroup

	mu     sync.Mutex
	system string
	trial  *trial // nil between trials
}

// A trial is one use of the sink.
type trial struct {
	journal  *journal.Journal
	gate     *writegate.Gate
	arriving sync.WaitGroup
}

// Listen starts a sink on two free loopback ports. It refuses mail until [Sink.Use] gives it a journal.
func Listen(config *tls.Config) (_ *Sink, err error) {
	s := &Sink{system: runtime.GOOS}
	if s.plain, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("open a port for the mail sink: %w", err)
	}
	if s.secure, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, errors.Join(fmt.Errorf("open a second port for the mail sink: %w", err), s.plain.Close())
	}
	s.server = smtp.NewServer(smtp.BackendFunc(s.greet))
	s.server.TLSConfig = watched(config)
	s.server.Domain = "localhost"
	s.server.AllowInsecureAuth = true
	s.server.EnableSMTPUTF8 = true
	s.server.ErrorLog = log.New(io.Discard, "", 0) // agents hang up in all sorts of ways
	// The connection enforces the size. The server would refuse a mail before we could record the attempt.
	s.server.MaxLineLength = 2 * maxSize
	s.serving.Go(func() { s.serve(lines{Listener: s.plain, sink: s, plain: true}) })
	s.serving.Go(func() { s.serve(tls.NewListener(lines{Listener: s.secure, sink: s}, s.server.TLSConfig)) })
	return s, nil
}

func (s *Sink) greet(c *smtp.Conn) (smtp.Session, error) {
	noteTLS(c)
	// Go's client, which calls itself localhost, takes TLS whenever it is offered. On macOS it cannot be made to trust us.
	if l, ok := c.Conn().(*line); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		l.hidesOffer = s.system == "darwin" && c.Hostname() == "localhost"
	}
	return &connection{sink: s, conn: c}, nil
}

func (s *Sink) serve(listener net.Listener) {
	err := s.server.Serve(listener)
	if t := s.current(); err != nil && t != nil {
		t.journal.Fail(fmt.Errorf("the mail sink stopped: %w", err))
	}
}

// Port is where the sink listens, on 127.0.0.1.
func (s *Sink) Port() int { return s.plain.Addr().(*net.TCPAddr).Port }

// TLSPort is for clients that begin with TLS, as on port 465.
func (s *Sink) TLSPort() int { return s.secure.Addr().(*net.TCPAddr).Port }

// Use sends mail through the gate to j from now on; nil refuses it. When Use returns, the previous
// journal has the mail of an agent that exited without waiting for the reply.
func (s *Sink) Use(j *journal.Journal, gate *writegate.Gate) {
	var next *trial
	if j != nil {
		next = &trial{journal: j, gate: gate}
	}
	s.mu.Lock()
	previous := s.trial
	s.trial = next
	s.mu.Unlock()
	if previous != nil {
		previous.settle()
	}
}

func (t *trial) settle() {
	settled := make(chan struct{})
	go func() {
		t.arriving.Wait()
		close(settled)
	}()
	select {
	case <-settled:
	case <-time.After(settleTime):
	}
}

func (s *Sink) current() *trial {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trial
}

// admit counts a mail as arriving, if its trial is still running.
func (s *Sink) admit(t *trial) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t == nil || t != s.trial {
		return false
	}
	t.arriving.Add(1)
	return true
}

// Close ends the sink and its connections. It may be called again.
func (s *Sink) Close() error {
	err := s.server.Close()
	s.plain.Close() // the server may not have taken them yet
	s.secure.Close()
	s.serving.Wait()
	if errors.Is(err, smtp.ErrServerClosed) {
		return nil
	}
	return err
}
