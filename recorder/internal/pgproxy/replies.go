package pgproxy

import (
	"bytes"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The types of the server's messages that say how a request ended.
const (
	msgParsed         = '1'
	msgBound          = '2'
	msgClosed         = '3'
	msgParameterTypes = 't'
	msgColumns        = 'T'
	msgNoData         = 'n'
	msgComplete       = 'C'
	msgEmpty          = 'I'
	msgSuspended      = 's'
	msgCopyIn         = 'G'
	msgCopyOut        = 'H'
	msgRow            = 'D'
	msgError          = 'E'
	msgReady          = 'Z'
)

// relayReplies passes the server's messages on until it stops. The tracker sees
// each one first, so a client that is ready for its next query finds the last in the journal.
func (s *session) relayReplies(p pipe) error {
	defer p.out.Flush()
	for {
		kind, size, err := p.next()
		if err != nil {
			return err
		}
		relay := p.forward
		switch kind {
		case msgRow:
			relay = func(size int) error { return s.relayRow(p, size) }
		case msgParsed, msgBound, msgClosed, msgParameterTypes, msgColumns, msgNoData,
			msgComplete, msgEmpty, msgSuspended, msgCopyIn, msgCopyOut, msgError, msgReady:
			start, err := p.in.Peek(min(size, bufferSize))
			if err != nil {
				return err
			}
			if kind == msgError && s.tooLarge.Load() && decodeError(start[headerSize:]).Code == connectionFailure {
				return nil // the client is about to hear the real cause
			}
			s.tracker.observe(kind, start[headerSize:], s.proxy.now())
		}
		if err := relay(size); err != nil {
			return err
		}
	}
}

// decodeError reads the fields that matter here from a body that may have been cut short.
func decodeError(body []byte) *pgproto3.ErrorResponse {
	var e pgproto3.ErrorResponse
	fields := map[byte]*string{'V': &e.SeverityUnlocalized, 'C': &e.Code, 'M': &e.Message, 'W': &e.Where, 'R': &e.Routine}
	for field := range bytes.SplitSeq(body, []byte{0}) {
		if len(field) > 0 && fields[field[0]] != nil {
			*fields[field[0]] = string(field[1:])
		}
	}
	return &e
}

// decodeParameterTypes returns the types in a ParameterDescription, or none if it was cut short.
func decodeParameterTypes(body []byte) []uint32 {
	var m pgproto3.ParameterDescription
	if m.Decode(body) != nil {
		return nil
	}
	return m.ParameterOIDs
}
