package pgproxy

import (
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/sqltext"
)

const maxMessage = 10 << 20

// writeTime is how long a large message keeps others waiting while Postgres does not take it in.
const writeTime = 5 * time.Second

// The types of the client's messages.
const (
	msgQuery     = 'Q'
	msgParse     = 'P'
	msgBind      = 'B'
	msgDescribe  = 'D'
	msgExecute   = 'E'
	msgClose     = 'C'
	msgSync      = 'S'
	msgFlush     = 'H'
	msgCall      = 'F'
	msgCopyDone  = 'c'
	msgCopyFail  = 'f'
	msgTerminate = 'X'
)

// A request is a message of the client's that awaits its reply.
type request struct {
	kind byte
	at   stamp

	sql       string   // Query, Parse: as the agent wrote it
	types     []uint32 // Parse
	statement string   // Parse, Bind, and Describe or Close of a statement
	portal    string   // Bind, Execute, and Describe or Close of a portal
	ofPortal  bool     // Describe, Close
	arguments arguments
	maxRows   uint32 // Execute
}

// relayRequests passes the client's messages on until either side stops. It reports whether a pause stopped it between two of them.
func (s *session) relayRequests(p pipe) (paused bool) {
	for {
		kind, size, err := p.next()
		if err != nil {
			return interrupted(err)
		}
		if size-headerSize > maxMessage {
			s.tooLarge.Store(true)
			_, _ = p.in.Discard(size) // a client reads the error only when it has finished writing
			return false
		}
		if !s.awaitRelease(kind) {
			return false
		}
		err = s.relayRequest(p, kind, size)
		if s.sent(kind); err != nil {
			if interrupted(err) {
				s.reportUnfinished()
			}
			return false
		}
	}
}

func (s *session) relayRequest(p pipe, kind byte, size int) error {
	switch kind {
	case msgQuery, msgParse, msgBind, msgDescribe, msgExecute, msgClose:
		done := sync.OnceFunc(large.Admit(int64(size)))
		defer done()
		message, err := s.takeRequest(p, kind, size)
		if err != nil {
			return err
		}
		if size > large.Limit { // Postgres may not read on while it waits for a lock, whose holder may be waiting for room
			defer time.AfterFunc(writeTime, done).Stop()
		}
		_, err = p.out.Write(message)
		return err
	case msgSync, msgCall, msgCopyDone, msgCopyFail:
		s.tracker.expect(request{kind: kind, at: s.proxy.now()})
	case msgTerminate:
		s.leaving.Store(true)
	}
	return p.forward(size)
}

// takeRequest returns the message that Postgres will get.
func (s *session) takeRequest(p pipe, kind byte, size int) ([]byte, error) {
	message, err := p.take(size)
	if err != nil {
		return nil, err
	}
	r := request{kind: kind, at: s.proxy.now()}
	if rewritten := r.decode(message[headerSize:]); rewritten != nil {
		if message, err = rewritten.Encode(nil); err != nil {
			return nil, err
		}
	}
	s.tracker.expect(r)
	return message, nil
}

// decode fills r in, and returns the message to send instead if its SQL was
// rewritten. One that cannot be decoded goes on as it is, for Postgres to refuse.
func (r *request) decode(body []byte) pgproto3.FrontendMessage {
	switch r.kind {
	case msgQuery:
		var m pgproto3.Query
		if m.Decode(body) == nil && r.rewrite(&m.String) {
			return &m
		}
	case msgParse:
		var m pgproto3.Parse
		err := m.Decode(body)
		r.statement, r.types = m.Name, m.ParameterOIDs
		if err == nil && r.rewrite(&m.Query) {
			return &m
		}
	case msgBind:
		var m pgproto3.Bind
		if m.Decode(body) == nil {
			r.statement, r.portal, r.arguments = m.PreparedStatement, m.DestinationPortal, keepArguments(&m)
		}
	case msgExecute:
		var m pgproto3.Execute
		if m.Decode(body) == nil {
			r.portal, r.maxRows = m.Portal, m.MaxRows
		}
	case msgDescribe, msgClose: // they have one layout
		var m pgproto3.Describe
		if m.Decode(body) == nil {
			r.statement, r.portal, r.ofPortal = m.Name, m.Name, m.ObjectType == 'P'
		}
	}
	return nil
}

// rewrite keeps the agent's SQL in r, and reports whether it changed what Postgres will get.
func (r *request) rewrite(sql *string) bool {
	r.sql = *sql
	*sql = sqltext.RewriteClock(r.sql)
	return *sql != r.sql
}
