package pgserver

import (
	"context"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A Login is a superuser's way in to a server.
type Login struct {
	// Host is a name, an address or a socket's folder.
	Host           string
	Port           int
	User, Password string
	// TLS holds sslmode and its like. With none, there is no TLS.
	TLS url.Values
}

// URL is the address of a database, password included.
func (l Login) URL(database string) string {
	address := url.URL{Scheme: "postgres", User: url.UserPassword(l.User, l.Password), Path: "/" + database, RawQuery: "sslmode=disable"}
	if len(l.TLS) > 0 {
		address.RawQuery = l.TLS.Encode()
	}
	if port := strconv.Itoa(l.Port); strings.HasPrefix(l.Host, "/") {
		address.RawQuery += "&host=" + url.QueryEscape(l.Host) + "&port=" + port
	} else {
		address.Host = net.JoinHostPort(l.Host, port)
	}
	return address.String()
}

// Config is the connection to a database. The caller's PGOPTIONS, PGTZ and the
// like are meant for production, and do not reach it.
func (l Login) Config(database string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(l.URL(database) + "&target_session_attrs=any&channel_binding=disable")
	if err != nil {
		return nil, err
	}
	config.RuntimeParams = map[string]string{"application_name": "replaydiff", "client_encoding": "UTF8"}
	return config, nil
}

// Connect logs in to a database.
func (l Login) Connect(ctx context.Context, database string) (*pgx.Conn, error) {
	config, err := l.Config(database)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}
