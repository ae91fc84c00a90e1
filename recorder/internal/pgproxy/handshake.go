package pgproxy

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Postgres's own limits on a login.
const (
	maxStartupPacket = 10_000
	loginTime        = time.Minute
)

// The codes that stand in a first packet in place of a protocol version.
const (
	cancelRequest = 80877102
	sslRequest    = 80877103
	gssRequest    = 80877104
)

const connecting = "connect"

// handshake logs the client in, and returns its start-up parameters, or nil if the connection has nothing more to do.
func (s *session) handshake() map[string]string {
	_ = s.client.SetReadDeadline(time.Now().Add(loginTime))
	parameters, err := s.startup()
	if errors.Is(err, errMalformed) {
		s.refuse(s.proxy.now(), connecting, fatal(protocolViolation, "invalid startup packet: expected protocol 3, and an SSLRequest before any TLS"))
	}
	if parameters == nil {
		return nil
	}
	password, err := s.askPassword()
	if err != nil {
		return nil // psql leaves here, to prompt for the password
	}
	_ = s.client.SetReadDeadline(time.Time{})

	if refusal := s.proxy.login.check(parameters, password); refusal != nil {
		s.refuse(s.proxy.now(), connecting, refusal)
		return nil
	}
	s.proxy.statements.noteStartup(parameters)
	return parameters
}

// attach logs the proxy in upstream. Only the first backend greets the client.
func (s *session) attach(ctx context.Context, parameters map[string]string) *backend {
	now := s.proxy.now()
	b, err := connect(ctx, s.proxy.upstream, parameters, &s.tracker.carried)
	if err != nil {
		if ctx.Err() == nil {
			s.refuseUpstream(now, err)
		}
		return nil
	}
	previous := s.backend.Load()
	if previous != nil {
		b.clientPID, b.clientKey = previous.clientPID, previous.clientKey
	}
	s.backend.Store(b)
	if previous == nil {
		_ = s.send(b.greeting()...) // the relay notices a client that has gone
	}
	return b
}

// startup returns the client's start-up parameters, or nil after a cancel request.
func (s *session) startup() (map[string]string, error) {
	for {
		packet, err := s.readPacket()
		if err != nil {
			return nil, err
		}
		if len(packet) < 4 {
			return nil, errMalformed
		}
		switch binary.BigEndian.Uint32(packet) {
		case sslRequest:
			if err := s.secure(); err != nil {
				return nil, err
			}
		case gssRequest:
			if _, err := s.stream.Write([]byte{'N'}); err != nil {
				return nil, err
			}
		case cancelRequest:
			return nil, s.proxy.cancel(packet)
		default:
			return s.negotiate(packet)
		}
	}
}

// negotiate agrees on protocol 3.0 or 3.2. They differ only in how long a cancel
// key may be, and the proxy has keys of its own, so upstream's version does not matter.
func (s *session) negotiate(packet []byte) (map[string]string, error) {
	asked := binary.BigEndian.Uint32(packet)
	agreed := uint32(pgproto3.ProtocolVersion30)
	if asked >= pgproto3.ProtocolVersion32 {
		agreed = pgproto3.ProtocolVersion32
	}
	binary.BigEndian.PutUint32(packet, agreed)
	var startup pgproto3.StartupMessage
	if asked>>16 != 3 || startup.Decode(packet) != nil {
		return nil, errMalformed
	}
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(startup.Parameters)) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(startup.Parameters, name)
		}
	}
	if asked == agreed && extensions == nil {
		return startup.Parameters, nil
	}
	// Despite the field's name, Postgres sends the whole version.
	offer := &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: agreed, UnrecognizedOptions: extensions}
	return startup.Parameters, s.send(offer)
}

// askPassword asks for clear text: every driver can send it, and it is made up and stays on loopback.
func (s *session) askPassword() (string, error) {
	if err := s.send(&pgproto3.AuthenticationCleartextPassword{}); err != nil {
		return "", err
	}
	var kind [1]byte
	if _, err := io.ReadFull(s.stream, kind[:]); err != nil {
		return "", err
	}
	if kind[0] != 'p' {
		return "", errMalformed
	}
	packet, err := s.readPacket()
	return strings.TrimSuffix(string(packet), "\x00"), err
}

// readPacket reads a length and that many bytes, and nothing ahead.
func (s *session) readPacket() ([]byte, error) {
	var length uint32
	if err := binary.Read(s.stream, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length < 4 || length > maxStartupPacket {
		return nil, errMalformed
	}
	packet := make([]byte, length-4)
	_, err := io.ReadFull(s.stream, packet)
	return packet, err
}

// check returns the error that Postgres gives for a wrong login, or nil.
func (l Login) check(parameters map[string]string, password string) *pgproto3.ErrorResponse {
	user := parameters["user"]
	database := cmp.Or(parameters["database"], user)
	var refusal *pgproto3.ErrorResponse
	switch {
	case user != l.User || subtle.ConstantTimeCompare([]byte(password), []byte(l.Password)) == 0:
		refusal = fatal(invalidPassword, fmt.Sprintf("password authentication failed for user %q", user))
	case database != l.Database:
		refusal = fatal(invalidCatalogName, fmt.Sprintf("database %q does not exist", database))
	default:
		return nil
	}
	refusal.Hint = "Under replaydiff, connect with DATABASE_URL, or with PGUSER, PGPASSWORD and PGDATABASE."
	return refusal
}

func (s *session) refuseUpstream(now stamp, err error) {
	if refusal := causedByClient(err); refusal != nil {
		s.refuse(now, connecting, refusal)
		return
	}
	now.fail(fmt.Errorf("connect the agent to the throwaway database: %w", err))
	_ = s.send(fatal(connectionFailure, "replaydiff could not reach its copy of the database"))
}

// cancel passes a cancel request on, if its key is that of an open session.
func (p *Proxy) cancel(packet []byte) error {
	var request pgproto3.CancelRequest
	if err := request.Decode(packet); err != nil {
		return errMalformed
	}
	for _, s := range p.open() {
		b := s.backend.Load()
		if b != nil && b.clientPID == request.ProcessID && subtle.ConstantTimeCompare(b.clientKey[:], request.SecretKey) == 1 {
			b.cancel()
		}
	}
	return nil
}
