// Package pgproxy is the proxy through which the agent reaches its database. It
// keeps the real credentials to itself, points the clock's keywords at the
// case's clock, and writes each statement and each denial to the journal.
package pgproxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// acceptPause is the wait after a failed accept, as when file descriptors have run out.
const acceptPause = 50 * time.Millisecond

// Login is what the agent is told. It opens the proxy and nothing else.
type Login struct {
	User, Password, Database string
}

// A Proxy serves one worker's database, for one trial after another.
type Proxy struct {
	upstream *pgconn.Config
	login    Login
	tls      *tls.Config
	listener *net.TCPListener
	stopped  chan struct{} // closed when no more connections are accepted
	journal  atomic.Pointer[journal.Journal]

	statements statementLog

	mu       sync.Mutex
	sessions map[*session]bool
	period   *period
	worked   bool // during the pause
	// released is set during a hold, and closed at its end.
	released chan struct{}
}

// Listen starts a proxy on a free loopback port. Clients that present login
// are connected as upstream says, which must come from [pgconn.ParseConfig].
func Listen(upstream *pgconn.Config, login Login, secure *tls.Config) (*Proxy, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("listen for the agent's database connections: %w", err)
	}
	p := &Proxy{
		upstream: upstream.Copy(),
		login:    login,
		tls:      secure,
		listener: listener,
		stopped:  make(chan struct{}),
		sessions: map[*session]bool{},
		period:   newPeriod(),
	}
	go p.accept()
	return p, nil
}

// Port is the port on 127.0.0.1.
func (p *Proxy) Port() int { return p.listener.Addr().(*net.TCPAddr).Port }

// Use sends the statements that arrive from now on to j. With nil they are
// still served, and not recorded.
func (p *Proxy) Use(j *journal.Journal) { p.journal.Store(j) }

// Disconnect ends every connection and waits until its events are in the
// journal. A statement that is still running gets a moment to finish and is
// then cancelled, which Disconnect reports. New connections are accepted as before.
func (p *Proxy) Disconnect() (cancelled bool) {
	sessions := p.open()
	for _, s := range sessions {
		s.hangUp()
	}
	for _, s := range sessions {
		<-s.done
		cancelled = cancelled || s.cancelled.Load()
	}
	return cancelled
}

// Close stops listening and disconnects.
func (p *Proxy) Close() error {
	err := p.listener.Close()
	<-p.stopped
	p.Disconnect()
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

func (p *Proxy) accept() {
	defer close(p.stopped)
	for {
		client, err := p.listener.AcceptTCP()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			p.now().fail(fmt.Errorf("accept the agent's database connection: %w", err))
			time.Sleep(acceptPause)
		default:
			p.start(client)
		}
	}
}

func (p *Proxy) start(client *net.TCPConn) {
	ctx, hangUp := context.WithCancel(context.Background())
	s := &session{proxy: p, client: client, stream: client, hangUp: hangUp, hungUp: ctx.Done(), done: make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[s] = true
	go func() {
		defer close(s.done)
		s.serve(ctx)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.sessions, s)
	}()
}

func (p *Proxy) open() []*session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.sessions))
}

func (p *Proxy) now() stamp {
	j := p.journal.Load()
	if j == nil {
		return stamp{}
	}
	return stamp{journal: j, statements: &p.statements, millis: j.Millis()}
}
