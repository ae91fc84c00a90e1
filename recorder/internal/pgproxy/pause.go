package pgproxy

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
)

// A period is a time in which the agent may reach Postgres.
type period struct {
	ctx context.Context
	end context.CancelFunc
	// users are the sessions that have a backend.
	users sync.WaitGroup
	// over is closed when the next period begins.
	over chan struct{}
}

func newPeriod() *period {
	ctx, end := context.WithCancel(context.Background())
	return &period{ctx: ctx, end: end, over: make(chan struct{})}
}

// Pause is [Proxy.Disconnect] for an agent that stays. Every connection to Postgres ends, and its locks
// and temporary tables with it, but the agent's end of an idle one stays open. Whatever the agent sends waits for [Proxy.Resume].
func (p *Proxy) Pause() {
	p.mu.Lock()
	current := p.period
	current.end()
	p.mu.Unlock()
	current.users.Wait()
}

// Resume lets the agent in again, and reports whether it tried to work during the pause.
func (p *Proxy) Resume() (worked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.period.ctx.Err() != nil {
		close(p.period.over)
		p.period = newPeriod()
	}
	worked, p.worked = p.worked, false
	return worked
}

// enter waits out a pause, and adds the caller to the period's users. It returns nil if ctx ends first.
func (p *Proxy) enter(ctx context.Context, isWork bool) *period {
	for {
		p.mu.Lock()
		current := p.period
		if current.ctx.Err() == nil {
			current.users.Add(1)
			p.mu.Unlock()
			return current
		}
		p.worked = p.worked || isWork
		p.mu.Unlock()
		select {
		case <-current.over:
		case <-ctx.Done():
			return nil
		}
	}
}

// interrupted reports whether err is that of a read which a pause broke off.
func interrupted(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }

// awaitRequest waits, with no backend, until the client speaks again. It returns nil if the client leaves.
func (s *session) awaitRequest(ctx context.Context) *period {
	_ = s.client.SetReadDeadline(time.Time{})
	start, err := s.requests.in.Peek(1)
	if err != nil || start[0] == msgTerminate {
		return nil
	}
	return s.proxy.enter(ctx, !s.isPing())
}

// isPing reports whether the next message is a pool's check that the connection is alive.
func (s *session) isPing() bool {
	kind, size, err := s.requests.next()
	if err != nil || kind != msgQuery {
		return false
	}
	message, err := s.requests.in.Peek(size)
	if err != nil {
		return false
	}
	words := sqltext.Words(strings.TrimRight(string(message[headerSize:]), "\x00; \n"), 3)
	return len(words) == 0 || slices.Equal(words, []string{"SELECT", "1"})
}

func (s *session) reportUnfinished() {
	s.proxy.now().problem(recorder.Problem{
		Code:    recorder.AgentError,
		Subject: "unfinished transaction",
		Message: "The agent answered while a statement was running or a transaction was open. Have it commit before it answers.",
	})
}
