package pgproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/recorder"
)

// After a hang-up, a running statement has finishTime to end by itself, and then cancelTime to obey a cancel request.
const (
	finishTime = 250 * time.Millisecond
	cancelTime = time.Second
)

// A session is one connection of the agent's, with its own connection to Postgres.
type session struct {
	proxy  *Proxy
	client *net.TCPConn
	stream net.Conn // what is read and written: the client, or TLS over it
	hangUp context.CancelFunc
	hungUp <-chan struct{}
	done   chan struct{}
	// requests outlasts a backend, since it may hold what the client has sent for the next.
	requests pipe

	backend   atomic.Pointer[backend] // read by the sessions that carry cancel requests
	tracker   tracker
	tooLarge  atomic.Bool // the client sent a message over the limit
	sending   atomic.Bool // the client is part of the way through a request
	leaving   atomic.Bool // the client has finished, so Postgres is expected to close
	cancelled atomic.Bool // a statement of the client's was not left to finish
}

func (s *session) serve(ctx context.Context) {
	defer s.client.Close()
	defer s.hangUp()
	context.AfterFunc(ctx, func() {
		// Unlike Close, this lets through what the agent sent just before it exited.
		_ = s.client.CloseRead()
		_ = s.client.SetWriteDeadline(time.Now())
	})
	parameters := s.handshake()
	if parameters == nil {
		return
	}
	s.requests = newPipe(s.stream, io.Discard)
	for during := s.proxy.enter(ctx, true); during != nil; during = s.awaitRequest(ctx) {
		b := s.attach(ctx, parameters)
		stays := b != nil && s.relay(ctx, during.ctx, b)
		during.users.Done()
		if !stays {
			return
		}
	}
}

// relay passes messages both ways until Postgres closes its end, by which time it has rolled back and
// released its locks. It reports whether that came of the period's end, and the client can go on with another backend.
func (s *session) relay(ctx, period context.Context, b *backend) (stays bool) {
	var others sync.WaitGroup
	var paused atomic.Bool
	answered := make(chan struct{})
	s.leaving.Store(false)
	s.requests.out.Reset(b.conn)
	others.Go(func() { s.stopInTime(ctx, period, b, answered) })
	others.Go(func() {
		paused.Store(s.relayRequests(s.requests))
		if s.requests.out.Flush() == nil { // otherwise it was Postgres that stopped
			s.leaving.Store(true)
		}
		b.closeWrite()
	})

	err := s.relayReplies(newPipe(b.conn, clientWriter{s}))
	if !s.leaving.Load() && ctx.Err() == nil && !s.tracker.sawFatal() {
		s.proxy.now().fail(fmt.Errorf("the agent's connection to the throwaway database broke: %w", err))
	}
	close(answered)
	_ = b.conn.Close()
	if s.tooLarge.Load() {
		s.refuseTooLarge()
	}
	if !paused.Load() {
		s.hangUp()
	}
	others.Wait()
	portable, unfinished := s.tracker.rest()
	if paused.Load() && (unfinished || ctx.Err() != nil) {
		s.reportUnfinished()
	}
	s.tracker.close()
	return portable && ctx.Err() == nil
}

// stopInTime ends a statement that goes on after a hang-up or the period's end.
func (s *session) stopInTime(ctx, period context.Context, b *backend, answered <-chan struct{}) {
	select {
	case <-answered:
		return
	case <-ctx.Done():
	case <-period.Done():
		_ = s.client.SetReadDeadline(time.Now())
	}
	select {
	case <-answered:
	case <-time.After(finishTime):
		s.cancelled.Store(s.tracker.busy())
		s.hangUp()
		_ = b.conn.SetDeadline(time.Now().Add(cancelTime))
		b.cancel()
	}
}

// clientWriter never fails, so that the replies to a client that has gone are still recorded.
type clientWriter struct{ *session }

func (w clientWriter) Write(p []byte) (int, error) {
	if _, err := w.stream.Write(p); err != nil {
		w.hangUp()
	}
	return len(p), nil
}

func (s *session) refuseTooLarge() {
	const message = "The agent sent Postgres a message over 10 MiB, the limit for one request. Send the data in smaller parts."
	now := s.proxy.now()
	now.problem(recorder.Problem{Code: recorder.AgentError, Subject: "database request over 10 MiB", Message: message})
	s.refuse(now, "a request that is too large", fatal(programLimitExceeded, message))

	// Closing with input unread would reset the connection, and the error could be lost.
	_ = s.client.CloseWrite()
	_ = s.client.SetReadDeadline(time.Now().Add(finishTime))
	_, _ = io.Copy(io.Discard, s.client)
}

// refuse records an error that ends the connection, and tells the client.
func (s *session) refuse(at stamp, summary string, e *pgproto3.ErrorResponse) {
	at.failed(execution{sql: summary}, e)
	_ = s.send(e)
}

func (s *session) send(messages ...pgproto3.BackendMessage) error {
	var buffer []byte
	var err error
	for _, message := range messages {
		if buffer, err = message.Encode(buffer); err != nil {
			return err
		}
	}
	_, err = s.stream.Write(buffer)
	return err
}

var errMalformed = errors.New("malformed protocol message")

// The SQLSTATEs that the proxy gives or looks for.
const (
	connectionFailure     = "08006"
	protocolViolation     = "08P01"
	invalidPassword       = "28P01"
	invalidCatalogName    = "3D000"
	insufficientPrivilege = "42501"
	syntaxError           = "42601"
	tooManyConnections    = "53300"
	programLimitExceeded  = "54000"
	cannotChangeParameter = "55P02"
)

func fatal(code, message string) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: code, Message: message}
}
