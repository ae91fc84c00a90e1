package snapshot

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A relay lends our session to pg_dump, which keeps all that it does within our transaction.
//
// pg_dump starts with plain SETs, one of which empties search_path. A pooler in transaction mode would hand the
// session on to the application with those in force. Within a transaction the session is ours alone, and they end with it.
// The pooler's mode cannot be told from outside, so every pooled source is dumped in this way. pg_dump's own BEGIN only gives a warning.
type relay struct {
	source   *pgconn.PgConn
	listener net.Listener
	password string
	serving  sync.WaitGroup
}

func openRelay(ctx context.Context, source *pgconn.PgConn) (_ *relay, err error) {
	if err := source.SyncConn(ctx); err != nil {
		return nil, err
	}
	r := &relay{source: source, password: rand.Text()}
	if r.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	r.serving.Go(r.serve)
	return r, nil
}

func (r *relay) address() string {
	return fmt.Sprintf("postgres://replaydiff@%s/source?sslmode=disable&gssencmode=disable", r.listener.Addr())
}

// serve joins the source to the first client that knows the password.
func (r *relay) serve() {
	for {
		client, err := r.listener.Accept()
		if err != nil {
			return
		}
		if r.handshake(client) {
			r.serving.Go(func() {
				_, _ = io.Copy(client, r.source.Conn()) // pg_dump reports any failure
				_ = client.Close()
			})
			forward(r.source.Conn(), client)
			return
		}
		_ = client.Close()
	}
}

// forward passes a client's messages on, up to the one that would end the session.
func forward(to, from net.Conn) {
	for {
		message := make([]byte, 5) // its type and length
		if _, err := io.ReadFull(from, message); err != nil || message[0] == 'X' {
			return
		}
		body, err := io.ReadAll(io.LimitReader(from, int64(binary.BigEndian.Uint32(message[1:]))-4))
		if err != nil {
			return
		}
		if _, err := to.Write(append(message, body...)); err != nil {
			return
		}
	}
}

// handshake logs a client in, as the source did us.
func (r *relay) handshake(client net.Conn) bool {
	_ = client.SetDeadline(time.Now().Add(connectTimeout))
	defer client.SetDeadline(time.Time{}) //nolint:errcheck // fails only on a closed connection
	backend := pgproto3.NewBackend(client, client)
	backend.SetMaxBodyLen(1 << 10)
	if _, err := backend.ReceiveStartupMessage(); err != nil {
		return false
	}
	backend.Send(&pgproto3.AuthenticationCleartextPassword{})
	if backend.Flush() != nil {
		return false
	}
	answer, _ := backend.Receive()
	given, ok := answer.(*pgproto3.PasswordMessage)
	if !ok || subtle.ConstantTimeCompare([]byte(given.Password), []byte(r.password)) != 1 {
		return false
	}
	backend.Send(&pgproto3.AuthenticationOk{})
	for _, name := range []string{"server_version", "server_encoding", "client_encoding", "standard_conforming_strings", "is_superuser"} {
		backend.Send(&pgproto3.ParameterStatus{Name: name, Value: r.source.ParameterStatus(name)})
	}
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'T'})
	return backend.Flush() == nil
}

// close takes the session back, once pg_dump has ended.
func (r *relay) close() error {
	_ = r.listener.Close()
	_ = r.source.Conn().SetReadDeadline(time.Now()) // fails only if it is closed, which ends the reading too
	r.serving.Wait()
	return r.source.Conn().SetReadDeadline(time.Time{})
}
