package snapshot

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A relay keeps all that pg_dump does to a pooled source within one transaction, which is never committed.
//
// pg_dump starts with plain SETs, one of which empties search_path. A pooler in transaction mode would hand the
// session on to the application with those in force. Within a transaction the session is ours alone, and they end with it.
// The pooler's mode cannot be told from outside, so every pooled source is dumped in this way.
type relay struct {
	source   *pgconn.HijackedConn
	listener net.Listener
	password string
	serving  sync.WaitGroup
}

// beginDump starts the transaction that pg_dump would. Its own BEGIN then only gives a warning.
const beginDump = `begin isolation level repeatable read, read only;
	set local client_min_messages = error; set local application_name = '%s'`

func openRelay(ctx context.Context, source address, session string) (_ *relay, err error) {
	conn, err := source.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx) // does nothing once it is hijacked
	if _, err := conn.Exec(ctx, fmt.Sprintf(beginDump, session)); err != nil {
		return nil, err
	}
	if err := conn.PgConn().SyncConn(ctx); err != nil {
		return nil, err
	}
	r := &relay{password: rand.Text()}
	if r.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	if r.source, err = conn.PgConn().Hijack(); err != nil {
		_ = r.listener.Close()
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
			r.serving.Go(func() { pipe(client, r.source.Conn) })
			pipe(r.source.Conn, client)
			return
		}
		_ = client.Close()
	}
}

// pipe closes its far end when the near one ends. pg_dump reports any failure.
func pipe(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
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
	for name, value := range r.source.ParameterStatuses {
		backend.Send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'T'})
	return backend.Flush() == nil
}

// close leaves in mid-transaction, so the pooler drops or resets the session, with the statements that pg_dump prepared.
func (r *relay) close() {
	_ = r.listener.Close()
	_ = r.source.Conn.Close()
	r.serving.Wait()
}
