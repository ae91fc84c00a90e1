package pgproxy

import (
	"os/exec"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestAClientThatInsistsOnTLSOutlastsAPauseAndCanCancel(t *testing.T) {
	r := newRig(t)
	conn := r.connect("sslmode=verify-full sslrootcert=" + r.authority)
	pgtest.Exec(t, conn, "select 1")
	r.proxy.Pause()
	r.proxy.Resume()
	result := conn.PgConn().Exec(t.Context(), "select pg_sleep(600)")
	r.await(sleeping)
	r.must(conn.PgConn().CancelRequest(t.Context()))
	_ = result.Close()
	r.wantEvents("select 1 -> SELECT 1", "select pg_sleep(600) !! 57014")
}

func TestLibpqOverTLS(t *testing.T) {
	r := newRig(t)
	dsn := r.dsn("sslmode=verify-full sslrootcert=" + r.authority)
	if out, err := exec.Command(needs.Program(t, "psql"), "-X", "-c", "select 1", dsn).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r.wantEvents("select 1 -> SELECT 1")
}

func TestAHandshakeThatFailsIsOnTheTimeline(t *testing.T) {
	r := newRig(t)
	if _, err := pgx.Connect(t.Context(), r.dsn("sslmode=verify-full")); err == nil {
		t.Fatal("the client trusted an authority that it was not given")
	}
	for len(r.recording().Events) == 0 {
		time.Sleep(time.Millisecond)
	}
	r.wantEvents("connect !! 08006")
}
