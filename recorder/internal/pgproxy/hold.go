package pgproxy

import (
	"slices"
	"time"
)

// holdTime is how long [Proxy.Hold] waits for the transactions that are open.
const holdTime = 2 * time.Second

// Hold lets each open transaction end, and keeps the next from starting until [Proxy.Release]. Unlike after [Proxy.Pause],
// the sessions stay as they are, with their settings and LISTENs. One that does not come to rest is ended, which Hold reports.
func (p *Proxy) Hold() (ended bool) {
	p.mu.Lock()
	if p.released == nil {
		p.released = make(chan struct{})
	}
	p.mu.Unlock()
	for deadline := time.Now().Add(holdTime); p.Busy() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	for _, s := range p.open() {
		if s.atWork() {
			s.hangUp()
			<-s.done
			ended = true
		}
	}
	return ended
}

// Release ends a [Proxy.Hold].
func (p *Proxy) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.released != nil {
		close(p.released)
		p.released = nil
	}
}

// Busy reports whether a statement is running or a transaction is open.
func (p *Proxy) Busy() bool { return slices.ContainsFunc(p.open(), (*session).atWork) }

func (s *session) atWork() bool {
	if s.sending.Load() {
		return true
	}
	s.tracker.mu.Lock()
	defer s.tracker.mu.Unlock()
	return s.tracker.head().kind != 0 || s.tracker.carried.inTransaction
}

// awaitRelease waits out a hold, unless the next message belongs to work that has begun. It reports false if the session ends first.
func (s *session) awaitRelease(kind byte) bool {
	p := s.proxy
	for kind != msgTerminate {
		p.mu.Lock()
		released := p.released
		if released == nil || s.atWork() {
			s.sending.Store(true)
			p.mu.Unlock()
			break
		}
		p.mu.Unlock()
		select {
		case <-released:
		case <-s.hungUp:
			return false
		}
	}
	return true
}

// sent notes a message that has been passed on. Until their Sync, those of the extended protocol hold a transaction open.
func (s *session) sent(kind byte) {
	if !slices.Contains([]byte{msgParse, msgBind, msgDescribe, msgExecute, msgClose, msgFlush}, kind) {
		s.sending.Store(false)
	}
}
