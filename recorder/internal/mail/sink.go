// Package mail is an SMTP server that delivers nothing and records each mail as an action.
package mail

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/replaydiff/replaydiff/recorder/internal/door"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

const (
	maxSize = 10 << 20
	// settleTime bounds the wait for a mail that is still arriving when its trial ends.
	settleTime = time.Second
)

// A Sink lives as long as its worker, and is pointed at the journal of each trial.
type Sink struct {
	listener net.Listener
	server   *smtp.Server
	stopped  chan struct{}

	mu    sync.Mutex
	trial *trial // nil between trials
}

// A trial is one use of the sink.
type trial struct {
	journal  *journal.Journal
	door     *door.Door
	arriving sync.WaitGroup
}

// Listen starts a sink on a free loopback port. It refuses mail until [Sink.Use] gives it a journal.
func Listen() (*Sink, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port for the mail sink: %w", err)
	}
	s := &Sink{listener: listener, stopped: make(chan struct{})}
	s.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{sink: s}, nil }))
	s.server.Domain = "localhost"
	s.server.AllowInsecureAuth = true
	s.server.EnableSMTPUTF8 = true
	s.server.ErrorLog = log.New(io.Discard, "", 0) // agents hang up in all sorts of ways
	// The session enforces the size. The server would refuse a mail before we could record the attempt.
	s.server.MaxLineLength = 2 * maxSize
	go s.serve()
	return s, nil
}

func (s *Sink) serve() {
	defer close(s.stopped)
	err := s.server.Serve(s.listener)
	if t := s.current(); err != nil && t != nil {
		t.journal.Fault(fmt.Errorf("the mail sink stopped: %w", err))
	}
}

// Port is where the sink listens, on 127.0.0.1.
func (s *Sink) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Use sends mail through d to j from now on; nil refuses it. When Use returns, the previous
// journal has the mail of an agent that exited without waiting for the reply.
func (s *Sink) Use(j *journal.Journal, d *door.Door) {
	var next *trial
	if j != nil {
		next = &trial{journal: j, door: d}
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
	s.listener.Close() // the server may not have taken it yet
	<-s.stopped
	if errors.Is(err, smtp.ErrServerClosed) {
		return nil
	}
	return err
}
