package pgproxy

import (
	"fmt"
	"net"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestLoginsThatAreTheAgentsFault(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ reason, settings, want string }{
		{"a wrong password", "password=other", "28P01"},
		{"the real login does not open the proxy", "password=real user=" + r.upstream.User, "28P01"},
		{"another database", "dbname=postgres", "3D000"},
		{"an unknown setting", "no_such_setting=1", "42704"},
		{"a bad value", "TimeZone=Nowhere", "22023"},
		{"a superuser's setting", "options='-c session_replication_role=replica'", "42501"},
	} {
		if _, err := pgx.Connect(t.Context(), r.dsn(c.settings)); sqlstate(err) != c.want {
			t.Errorf("%s: got %v", c.reason, err)
		}
		r.wantEvents("connect !! " + c.want)
	}
	pgtest.Exec(t, r.db.Conn, "alter role "+r.upstream.User+" connection limit 0")
	_, _ = pgx.Connect(t.Context(), r.dsn(""))
	r.wantEvents("connect !! 53300")
}

func TestLoginsThatAreOurFault(t *testing.T) {
	r := newRig(t)
	for _, breakage := range []string{
		"revoke connect on database " + r.db.Name + " from public",
		"alter role " + r.upstream.User + " password 'changed'",
	} {
		r.newTrial()
		pgtest.Exec(t, r.db.Conn, breakage)
		_, err := pgx.Connect(t.Context(), r.dsn(""))
		recording, failure := r.journal.Recording()
		if sqlstate(err) != "08006" || failure == nil || len(recording.Problems) > 0 {
			t.Errorf("%s: the client got %v; failure %v, problems %v", breakage, err, failure, recording.Problems)
		}
	}
}

func TestStartupParametersArePassedOn(t *testing.T) {
	r := newRig(t)
	conn := r.connect("sslmode=prefer application_name=bot TimeZone=Asia/Tokyo options='-c work_mem=7MB' replication=database")
	got := pgtest.Value[string](t, conn, `
		select concat_ws(' ', current_user, application_name, backend_type, current_setting('work_mem'))
		from pg_stat_activity where pid = $1`, conn.PgConn().PID())
	if want := r.upstream.User + " bot client backend 7MB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if zone := conn.PgConn().ParameterStatus("TimeZone"); zone != "Asia/Tokyo" {
		t.Errorf("the reported time zone is %q", zone)
	}
}

func TestCancelRequest(t *testing.T) {
	r := newRig(t)
	for _, version := range []string{"3.0", "3.2"} {
		conn := r.connect("min_protocol_version=" + version).PgConn()
		result := conn.Exec(t.Context(), "select pg_sleep(600)")
		r.await(sleeping)
		r.must(conn.CancelRequest(t.Context()))
		if err := result.Close(); sqlstate(err) != "57014" {
			t.Errorf("protocol %s: got %v", version, err)
		}
	}
}

func TestNewerProtocolIsNegotiatedDown(t *testing.T) {
	r := newRig(t)
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", r.proxy.Port()))
	r.must(err)
	defer conn.Close()
	client := pgproto3.NewFrontend(conn, conn)
	parameters := map[string]string{"user": "agent", "_pq_.x": "1"}
	client.Send(&pgproto3.StartupMessage{ProtocolVersion: 3<<16 | 9999, Parameters: parameters})
	r.must(client.Flush())
	got, err := client.Receive()
	r.must(err)
	want := &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: 3<<16 | 2, UnrecognizedOptions: []string{"_pq_.x"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
