// Package pgtest gives tests databases on a real, throwaway PostgreSQL server.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// shared ends by itself, and removes its data, when the test binary exits.
var shared = sync.OnceValues(func() (*pgserver.Server, error) { return start("") })

// Logical are the settings of a server that can be recorded.
var Logical = []string{"wal_level=logical", "max_wal_senders=20", "max_replication_slots=20"}

func start(bin string, settings ...string) (*pgserver.Server, error) {
	install, err := pgserver.Find(context.Background(), bin, 0)
	if err != nil {
		return nil, err
	}
	return pgserver.Start(context.Background(), install, settings...)
}

// Server returns the server that a package's tests share. Roles are shared too,
// so name them with [Name].
func Server(t testing.TB) *pgserver.Server {
	t.Helper()
	server, err := shared()
	check(t, err)
	return server
}

// OwnServer starts a server for this test alone, with a system identifier that no other has.
func OwnServer(t testing.TB, settings ...string) *pgserver.Server {
	t.Helper()
	needs.Time(t)
	server, err := start(plainBin, settings...)
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	return server
}

// Name returns an identifier that no other test uses.
func Name(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:10]) }

// A DB is a database with a superuser's connection to it.
type DB struct {
	Name   string
	Server *pgserver.Server
	Conn   *pgx.Conn
}

// New makes a database on the shared server and runs the scripts in it.
func New(t testing.TB, scripts ...string) DB {
	t.Helper()
	return NewOn(t, Server(t), scripts...)
}

// NewOn is [New] on a given server.
func NewOn(t testing.TB, server *pgserver.Server, scripts ...string) DB {
	t.Helper()
	db := DB{Name: Name("test"), Server: server}
	admin := Connect(t, db.Server, "postgres")
	Exec(t, admin, "create database "+db.Name+db.Server.CopyStrategy())
	check(t, admin.Close(t.Context()))
	db.Conn = Connect(t, db.Server, db.Name)
	for _, script := range scripts {
		Exec(t, db.Conn, script)
	}
	return db
}

// URL is the superuser's address for the database.
func (db DB) URL() string { return db.Server.URL(db.Name) }

// Connect logs in as the superuser until the test ends.
func Connect(t testing.TB, server *pgserver.Server, database string) *pgx.Conn {
	t.Helper()
	conn, err := server.Connect(t.Context(), database)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Exec runs SQL that must succeed. Without args it may hold several statements.
func Exec(t testing.TB, conn *pgx.Conn, sql string, args ...any) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql, args...); err != nil {
		t.Fatalf("%v\nin: %s", err, sql)
	}
}

// Value returns the one value that a query gives.
func Value[T any](t testing.TB, conn *pgx.Conn, sql string, args ...any) T {
	t.Helper()
	var value T
	if err := conn.QueryRow(t.Context(), sql, args...).Scan(&value); err != nil {
		t.Fatalf("%v\nin: %s", err, sql)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, pgserver.ErrNotInstalled) {
		needs.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}
