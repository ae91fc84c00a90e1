package snapshot

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

const readerPassword = `hunter2 @/'#\`

// newReader makes a login that can do no more than read, and returns its URL.
func newReader(t *testing.T, db pgtest.DB) (name, address string) {
	t.Helper()
	name = pgtest.Name("reader")
	pgtest.Exec(t, db.Conn, fmt.Sprintf("create role %s login password %s; alter role %[1]s set default_transaction_read_only = on",
		name, literal(readerPassword)))
	u, err := url.Parse(db.URL())
	must(t, err)
	u.User = url.UserPassword(name, readerPassword)
	return name, u.String()
}

func TestAReadOnlyLoginSufficesAndTheSourceIsUnchanged(t *testing.T) {
	db := newSource(t, pgtest.OwnServer(t), read(t, "testdata/shop.sql"))
	reader, address := newReader(t, db)
	pgtest.Exec(t, db.Conn, "grant pg_read_all_data to "+reader+"; grant select on large object 4711 to "+reader)
	before := pgtest.Checksum(t, db.Conn)
	pairs := fmt.Sprintf(`host=127.0.0.1 port=%d password = 'hunter2 @/\'#\\' user=%s dbname=%s`, db.Conn.Config().Port, reader, db.Name)

	for _, address := range []string{address + "&pool_max_conns=4&keepalives=1&keepalives_idle=30&gssencmode=disable", pairs} {
		if pgtest.Checksum(t, mustCopy(t, Source{URL: address}).Conn) != before {
			t.Error("the copy's checksum differs from the source's")
		}
	}
	if pgtest.Checksum(t, db.Conn) != before {
		t.Error("the source changed")
	}

	t.Run("with one connection", func(t *testing.T) {
		pgtest.Exec(t, db.Conn, "alter role "+reader+" connection limit 2")
		if pgtest.Checksum(t, mustCopy(t, Source{URL: address}).Conn) != before {
			t.Error("the copy's checksum differs from the source's")
		}
	})
}

func TestWhatTheLoginCannotReadInFullIsNamed(t *testing.T) {
	db := pgtest.New(t, `create table open (id int); create schema hr; create table hr.pay (id int);
		create table tenants (id int); insert into tenants values (1);
		alter table tenants enable row level security, force row level security`)
	reader, address := newReader(t, db)
	pgtest.Exec(t, db.Conn, "grant select on open to "+reader+"; alter table tenants owner to "+reader)

	_, err := Inspect(t.Context(), Source{URL: address})
	wantError(t, err, "may not read hr.pay.", "grant pg_read_all_data")

	pgtest.Exec(t, db.Conn, "grant pg_read_all_data to "+reader)
	_, err = Inspect(t.Context(), Source{URL: address})
	wantError(t, err, "hide rows of tenants", "bypassrls", "source.exclude")
	want(t, mustCopy(t, Source{URL: address, Exclude: []string{"tenants"}}).Conn, "select count(*) from tenants", "0")

	pgtest.Exec(t, db.Conn, "alter role "+reader+" bypassrls")
	want(t, mustCopy(t, Source{URL: address}).Conn, "select count(*) from tenants", "1")
}

func TestABadAddressIsExplainedWithoutItsPassword(t *testing.T) {
	db := pgtest.New(t)
	port := db.Conn.Config().Port
	stopped, err := pgserver.Start(t.Context(), install(t))
	must(t, err)
	closed, err := stopped.Config("shop")
	must(t, err)
	must(t, stopped.Stop())
	_, reader := newReader(t, db)

	for _, c := range []struct{ reason, url, want string }{
		{"wrong password", fmt.Sprintf("postgres://ann:hunter2@127.0.0.1:%d/shop", port), "Check the user and the password"},
		{"as an option", fmt.Sprintf("postgres://ann@127.0.0.1:%d/shop?password=hunter2", port), "Check the user and the password"},
		{"as a pair", fmt.Sprintf("host=127.0.0.1 port=%d password=hunter2", port), "Check the user and the password"},
		{"no such database", strings.Replace(reader, db.Name, "nowhere", 1), "Check the database's name"},
		{"nothing listens", fmt.Sprintf("postgres://ann:hunter2@127.0.0.1:%d/shop", closed.Port), "Check the host"},
		{"a bad option", fmt.Sprintf("postgres://ann:hunter2@127.0.0.1:%d/shop?sslmode=yes", port), "sslmode"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := Inspect(t.Context(), Source{URL: c.url})
			wantError(t, err, "source.url", c.want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the password shows: %v", err)
			}
			if strings.Count(err.Error(), "dial error") > 1 {
				t.Errorf("the cause is given twice: %v", err)
			}
		})
	}
}

func install(t *testing.T) pgserver.Install {
	t.Helper()
	found, err := pgserver.Find(t.Context(), "", 0)
	must(t, err)
	return found
}

// spiedServer's client programs write their arguments to a log.
func spiedServer(t *testing.T) (server *pgserver.Server, log string) {
	t.Helper()
	actual := install(t)
	bin, err := os.MkdirTemp("", "spy-") // t.TempDir is closed to the account that the server drops to
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(bin)) })
	must(t, os.Chmod(bin, 0o755))
	log = filepath.Join(bin, "log")
	for _, name := range []string{"initdb", "postgres"} {
		must(t, os.Symlink(filepath.Join(actual.Bin, name), filepath.Join(bin, name)))
	}
	for _, name := range []string{"pg_dump", "pg_restore"} {
		spy := fmt.Sprintf("#!/bin/sh\necho %s \"$@\" >>'%s'\nexec '%s/%[1]s' \"$@\"\n", name, log, actual.Bin)
		must(t, os.WriteFile(filepath.Join(bin, name), []byte(spy), 0o755))
	}
	server, err = pgserver.Start(t.Context(), pgserver.Install{Bin: bin, Major: actual.Major})
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server, log
}

func TestWhatTheClientProgramsAreGiven(t *testing.T) {
	db := pgtest.New(t)
	_, address := newReader(t, db)
	server, log := spiedServer(t)
	inspect := func() *Origin {
		origin, err := Inspect(t.Context(), Source{URL: address})
		must(t, err)
		return origin
	}

	newer := inspect()
	newer.content.(*live).major++
	_, err := newer.CopyTo(t.Context(), server, "newer", Options{})
	wantError(t, err, fmt.Sprintf("Install PostgreSQL %d", server.Major()+1))

	pgtest.Exec(t, db.Conn, "create extension citext; create table people (name citext); grant select on people to public; "+
		"update pg_extension set extname = 'no_such' where extname = 'citext'")
	_, err = inspect().CopyTo(t.Context(), server, "extended", Options{})
	wantError(t, err, "lacks: no_such", "column people.name", "postgres.bin")
	if _, err := os.Stat(log); err == nil {
		t.Errorf("a mismatch was found only after: %s", read(t, log))
	}

	pgtest.Exec(t, db.Conn, "drop extension no_such cascade")
	_, err = inspect().CopyTo(t.Context(), server, "fine", Options{})
	must(t, err)
	if arguments := read(t, log); !strings.Contains(arguments, "pg_dump") || strings.Contains(arguments, "hunter2") {
		t.Errorf("want pg_dump's arguments without the password, got: %s", arguments)
	}
}
