package pgproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A backend is a logged-in connection to Postgres.
type backend struct {
	conn     net.Conn
	config   *pgconn.Config
	settings map[string]string
	pid      uint32
	key      []byte
	// The client cancels with these, which stay the same when it gets another backend.
	clientPID uint32
	clientKey [4]byte
}

// connect logs in as upstream says, with the client's start-up parameters.
func connect(ctx context.Context, upstream *pgconn.Config, parameters map[string]string, state *carried) (*backend, error) {
	config := upstream.Copy()
	config.RuntimeParams = withClientSettings(upstream.RuntimeParams, parameters)
	ctx, cancel := context.WithTimeout(ctx, loginTime)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := state.restore(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	if err := conn.SyncConn(ctx); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	raw, err := conn.Hijack()
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	b := &backend{conn: raw.Conn, config: config, settings: raw.ParameterStatuses, pid: raw.PID, key: raw.SecretKey}
	b.clientPID = b.pid
	_, _ = rand.Read(b.clientKey[:])
	return b, nil
}

func withClientSettings(defaults, parameters map[string]string) map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, defaults)
	for name, value := range parameters {
		if name == "user" || name == "database" || name == "replication" {
			continue
		}
		maps.DeleteFunc(settings, func(other, _ string) bool { return strings.EqualFold(other, name) })
		settings[name] = value
	}
	return settings
}

// causedByClient returns Postgres's refusal of a login if the client brought it
// on itself, with too many connections or a bad setting, and otherwise nil.
func causedByClient(err error) *pgproto3.ErrorResponse {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Routine == "CheckMyDatabase" { // the right to connect is ours to grant
		return nil
	}
	badSetting := e.Code == cannotChangeParameter ||
		strings.HasPrefix(e.Code, "0A") || strings.HasPrefix(e.Code, "22") || strings.HasPrefix(e.Code, "42")
	if !badSetting && e.Code != tooManyConnections {
		return nil
	}
	refusal := fatal(e.Code, e.Message)
	refusal.Detail, refusal.Hint = e.Detail, e.Hint
	return refusal
}

// greeting is what Postgres says after a good login.
func (b *backend) greeting() []pgproto3.BackendMessage {
	messages := []pgproto3.BackendMessage{&pgproto3.AuthenticationOk{}}
	for name, value := range b.settings {
		messages = append(messages, &pgproto3.ParameterStatus{Name: name, Value: value})
	}
	return append(messages,
		&pgproto3.BackendKeyData{ProcessID: b.pid, SecretKey: b.clientKey[:]},
		&pgproto3.ReadyForQuery{TxStatus: 'I'})
}

// cancel asks Postgres to stop the running statement. As in the protocol, there is no word on whether it did.
func (b *backend) cancel() {
	network, address := "tcp", b.conn.RemoteAddr().String()
	if b.conn.RemoteAddr().Network() == "unix" {
		network, address = pgconn.NetworkAddress(b.config.Host, b.config.Port)
	}
	request, err := (&pgproto3.CancelRequest{ProcessID: b.pid, SecretKey: b.key}).Encode(nil)
	if err != nil {
		return
	}
	ctx, stop := context.WithTimeout(context.Background(), cancelTime)
	defer stop()
	conn, err := b.config.DialFunc(ctx, network, address)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(cancelTime))
	_, _ = conn.Write(request)
	_, _ = io.Copy(io.Discard, conn) // Postgres closes once it has acted, so a later statement is not hit
}

// closeWrite tells Postgres that no more requests will come, and leaves its replies readable.
func (b *backend) closeWrite() {
	if conn, ok := b.conn.(interface{ CloseWrite() error }); ok {
		_ = conn.CloseWrite()
		return
	}
	_ = b.conn.Close()
}
