package pgserver

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func TestServerTakesOnlyItsPasswordAndLeavesNothing(t *testing.T) {
	t.Setenv("PGOPTIONS", "-c default_transaction_read_only=on")
	install, err := Find(t.Context(), "", 0)
	if err != nil {
		needs.Missing(t, err.Error())
	}
	server, err := Start(t.Context(), install)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := server.Connect(t.Context(), "postgres")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Exec(t.Context(), "create table t (id int)"); err != nil {
		t.Errorf("the caller's PGOPTIONS reached the server: %v", err)
	}
	if _, err := pgx.Connect(t.Context(), strings.Replace(server.URL("postgres"), server.parts.Password, "guess", 1)); err == nil {
		t.Error("a wrong password logged in")
	}

	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	if err := conn.Ping(t.Context()); err == nil {
		t.Error("the server still answers")
	}
	if _, err := os.Stat(server.process.dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the server's folder is still there: %v", err)
	}
}

func TestChoose(t *testing.T) {
	installs := []Install{{Major: 16}, {Major: 18}, {Major: 14}}
	for _, test := range []struct {
		reason       string
		source, want int
	}{
		{"with no source to follow, the one on PATH wins", 0, 16},
		{"the source's own version is the most faithful", 14, 14},
		{"else the nearest that can read the source", 15, 16},
		{"else the newest, so that the error names the best we have", 19, 18},
	} {
		if got := choose(installs, test.source).Major; got != test.want {
			t.Errorf("%s: got %d, want %d", test.reason, got, test.want)
		}
	}
}

func TestFindNamesAWrongFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := Find(t.Context(), dir, 0); err == nil || !strings.Contains(err.Error(), dir+" has no initdb") {
		t.Errorf("got %v", err)
	}
}
