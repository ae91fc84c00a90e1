package pgproxy

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestEveryQueryMode(t *testing.T) {
	r := newRig(t)
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		conn := r.connect("default_query_exec_mode=" + mode)
		want := "select (current_date + $1::int)::text [1] -> SELECT 1"
		if mode == "simple_protocol" {
			want = "select (current_date +  '1' ::int)::text -> SELECT 1"
		}
		for range 2 { // the second time, it may be cached
			if got := pgtest.Value[string](t, conn, "select (current_date + $1::int)::text", 1); got != "2001-02-04" {
				t.Errorf("%s: tomorrow is %s", mode, got)
			}
		}
		for _, sql := range []string{"selec 1", "table secrets", "insert into lines values (7)", "select 1"} {
			rows, _ := conn.Query(t.Context(), sql)
			rows.Close()
		}
		r.must(conn.Ping(t.Context()))
		r.wantEvents(want, want, "selec 1 !! 42601", "table secrets !! 42501",
			"insert into lines values (7) !! 23503", "select 1 -> SELECT 1")
	}
}

func TestSimpleQueries(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	for _, sql := range []string{
		"select ';';; select 1/0; select 3", "select 1; selec 2",
		"begin; insert into lines values (7); commit", "begin; table secrets", "commit", "begin; rollback",
		"select pg_terminate_backend(pg_backend_pid())",
	} {
		_, _ = conn.Exec(t.Context(), sql)
	}
	r.proxy.Disconnect()
	r.wantEvents("select ';' -> SELECT 1", "select 1/0 !! 22012", "select 1; selec 2 !! 42601",
		"begin -> BEGIN", "insert into lines values (7) -> INSERT 0 1", "commit !! 23503",
		"begin -> BEGIN", "table secrets !! 42501", "commit !! ROLLBACK", "begin -> BEGIN", "rollback -> ROLLBACK",
		"select pg_terminate_backend(pg_backend_pid()) !! 57P01")
}

func TestBatchAndCopy(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	var batch pgx.Batch
	for _, id := range []int{1, 1, 2} {
		batch.Queue("insert into orders values ($1)", id)
	}
	_ = conn.SendBatch(t.Context(), &batch).Close()
	_, _ = conn.PgConn().CopyFrom(t.Context(), strings.NewReader("x\n"), "copy orders (id) from stdin")
	_, _ = conn.PgConn().CopyFrom(t.Context(), strings.NewReader("1\n2\n"), "copy orders (id) from stdin")
	r.wantEvents("insert into orders values ($1) [1] -> INSERT 0 1", "insert into orders values ($1) [1] !! 23505",
		"copy orders (id) from stdin !! 22P02", "copy orders (id) from stdin -> COPY 2")
}

type messages = []pgproto3.FrontendMessage

func TestPipelines(t *testing.T) {
	run := func(sql string) messages {
		return messages{&pgproto3.Parse{Query: sql}, &pgproto3.Bind{}, &pgproto3.Execute{}}
	}
	sync := &pgproto3.Sync{}
	r := newRig(t)
	for _, c := range []struct {
		reason string
		send   messages
		want   []string
	}{
		{"a Parse that fails leaves the name as it was", messages{
			&pgproto3.Parse{Name: "s", Query: "select 1"}, &pgproto3.Parse{Name: "s", Query: "select 2"}, sync,
			&pgproto3.Bind{PreparedStatement: "s"}, &pgproto3.Execute{}, sync,
		}, []string{"select 2 !! 42P05", "select 1 -> SELECT 1"}},
		{"portals keep their own values", messages{
			&pgproto3.Parse{Query: "select $1::text"},
			&pgproto3.Bind{DestinationPortal: "a", Parameters: [][]byte{{'a'}}},
			&pgproto3.Bind{DestinationPortal: "b", Parameters: [][]byte{nil}},
			&pgproto3.Execute{Portal: "b"}, &pgproto3.Execute{Portal: "a"},
			&pgproto3.Close{ObjectType: 'P', Name: "a"}, &pgproto3.Execute{Portal: "a"}, sync,
		}, []string{"select $1::text [<nil>] -> SELECT 1", "select $1::text [a] -> SELECT 1", `cursor "a" !! 34000`}},
		{"fetching in parts is one execution", messages{
			&pgproto3.Parse{Query: "values (1), (2), (3)"}, &pgproto3.Bind{},
			&pgproto3.Execute{MaxRows: 2}, &pgproto3.Execute{MaxRows: 2}, sync,
		}, []string{"values (1), (2), (3) -> suspended after row 2"}},
		{"after an error even a Query is skipped", append(run("selec"), &pgproto3.Query{String: "select 1"}, sync),
			[]string{"selec !! 42601"}},
		{"an empty statement is no event", append(run(""), sync), nil},
		{"a Sync during COPY gets no answer",
			append(run("copy orders (id) from stdin"), sync, &pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{}, sync),
			[]string{"copy orders (id) from stdin -> COPY 1"}},
		{"a COPY that is given up", append(run("copy orders from stdin"), sync, &pgproto3.CopyFail{Message: "no"}, sync),
			[]string{"copy orders from stdin !! 57014"}},
	} {
		t.Log(c.reason)
		client := r.connect("").PgConn().Frontend()
		for _, message := range append(c.send, &pgproto3.Query{String: "select 'last'"}, &pgproto3.Terminate{}) {
			client.Send(message)
		}
		for err := client.Flush(); err == nil; {
			_, err = client.Receive()
		}
		r.wantEvents(append(c.want, "select 'last' -> SELECT 1")...)
	}
}
