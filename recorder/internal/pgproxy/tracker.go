package pgproxy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/sqltext"
)

// A tracker matches replies to requests, which Postgres answers in order, and
// records each statement once its outcome is known. Names are bound only when
// Postgres confirms them, so a Parse that fails replaces nothing.
type tracker struct {
	mu         sync.Mutex
	pending    []request
	statements map[string]*statement
	portals    map[string]*portal

	split   []string // the statements of the Query at the head of pending, once needed
	done    int      // how many of them have completed
	held    *success // the latest statement, which the commit at a Sync can still fail
	result  *result  // the rows of the statement that is being answered
	failed  bool     // there was an error, and Postgres is not ready again yet
	copying bool     // the client is sending COPY data, during which Postgres ignores Sync
	fatal   bool
	carried carried
	unsent  notifications
}

type statement struct {
	sql     string
	types   []uint32
	columns []column
}

type portal struct {
	statement *statement
	arguments arguments
	recorded  bool // it was suspended, and further fetches are the same execution
}

type success struct {
	at        stamp
	execution execution
	tag       string
}

func (t *tracker) expect(r request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.copying && r.kind == msgSync:
	case t.copying && r.endsCopy():
		t.copying = false
	default:
		t.pending = append(t.pending, r)
	}
}

func (r request) endsCopy() bool { return r.kind == msgCopyDone || r.kind == msgCopyFail }
func (r request) isSync() bool   { return r.kind == msgSync }

// head returns the request that Postgres is working on, or one of kind 0.
func (t *tracker) head() request {
	for len(t.pending) > 0 && t.pending[0].endsCopy() { // of a COPY that had already failed
		t.pop()
	}
	if len(t.pending) == 0 {
		return request{}
	}
	return t.pending[0]
}

func (t *tracker) pop() {
	if len(t.pending) > 0 {
		t.pending[0] = request{}
		t.pending = t.pending[1:]
	}
	t.split, t.done, t.result = nil, 0, nil
}

func (t *tracker) observe(kind byte, body []byte, now stamp) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.head()
	switch kind {
	case msgParsed, msgBound, msgClosed:
		t.confirm(r)
	case msgParameterTypes:
		t.statement(r.statement).types = decodeParameterTypes(body)
	case msgColumns, msgNoData, msgEmpty:
		if kind == msgColumns {
			t.describe(r, decodeColumns(body))
		}
		if r.kind != msgQuery {
			t.pop()
		}
	case msgComplete:
		t.complete(r, strings.TrimSuffix(string(body), "\x00"))
	case msgSuspended:
		t.complete(r, fmt.Sprintf("suspended after row %d", r.maxRows))
	case msgCopyOut:
		r.at.statements.missValues()
	case msgCopyIn:
		t.startCopy()
	case msgError:
		t.fail(r, decodeError(body), now)
	case msgReady:
		t.ready(r, string(body) == "I")
	}
}

func (t *tracker) confirm(r request) {
	if t.statements == nil {
		t.statements, t.portals = map[string]*statement{}, map[string]*portal{}
	}
	switch {
	case r.kind == msgParse:
		t.statements[r.statement] = &statement{sql: r.sql, types: r.types}
		t.carried.prepare(r)
	case r.kind == msgBind:
		t.portals[r.portal] = &portal{statement: t.statement(r.statement), arguments: r.arguments}
	case r.ofPortal:
		delete(t.portals, r.portal)
	default:
		delete(t.statements, r.statement)
		delete(t.carried.prepared, r.statement)
	}
	t.pop()
}

func (t *tracker) complete(r request, tag string) {
	if r.kind == msgQuery {
		t.hold(r, tag)
		t.done++
		return
	}
	if p := t.portal(r.portal); !p.recorded {
		t.hold(r, tag)
		p.recorded = true
	}
	t.pop()
}

func (t *tracker) hold(r request, tag string) {
	t.release()
	t.held = &success{at: r.at, execution: t.execution(r), tag: tag}
	t.held.execution.result, t.result = t.result, nil
}

func (t *tracker) release() {
	if t.held != nil {
		t.held.at.completed(t.held.execution, t.held.tag)
		t.carried.note(t.held.execution, t.held.tag)
		t.unsent.note(*t.held)
		t.held = nil
	}
}

// startCopy forgets the Syncs that Postgres will pass over on its way to the end of the data.
func (t *tracker) startCopy() {
	end := slices.IndexFunc(t.pending, request.endsCopy)
	if end < 0 {
		t.pending, t.copying = slices.DeleteFunc(t.pending, request.isSync), true
		return
	}
	t.pending = append(slices.DeleteFunc(t.pending[:end], request.isSync), t.pending[end+1:]...)
}

func (t *tracker) fail(r request, e *pgproto3.ErrorResponse, now stamp) {
	t.fatal = e.SeverityUnlocalized != "ERROR"
	failed := t.execution(r)
	switch {
	case r.kind == 0 || t.failed:
		r.at, failed = now, execution{sql: "connection"}
	case r.isSync() && t.held != nil: // a deferred constraint, after the statement's own tag
		r.at, failed = t.held.at, t.held.execution
		t.held = nil
	case r.kind == msgQuery && t.done == 0 && e.Code == syntaxError: // any of its statements may be the cause
		failed.sql = r.sql
	}
	t.release()
	r.at.failed(failed, e)
	t.failed, t.copying = true, false
}

// ready ends a Query or a call, or else everything up to a Sync: after an error, Postgres skips to there.
func (t *tracker) ready(r request, idle bool) {
	t.release()
	if r.kind != msgQuery && r.kind != msgCall {
		for len(t.pending) > 0 && !t.pending[0].isSync() {
			t.pop()
		}
	}
	t.pop()
	if idle {
		clear(t.portals)
		t.unsent.end(!t.failed)
	}
	t.failed = false
	t.carried.inTransaction = !idle
}

// busy reports whether Postgres has yet to answer a request.
func (t *tracker) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.head().kind != 0
}

func (t *tracker) sawFatal() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.fatal
}

// close records the statement that Postgres was working on when the connection ended.
func (t *tracker) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
	if r := t.head(); !t.failed && r.kind != 0 && !r.isSync() {
		r.at.unanswered(t.execution(r))
	}
}

// execution describes the statement that r is about.
func (t *tracker) execution(r request) execution {
	switch {
	case r.kind == msgQuery:
		return execution{sql: t.current(r.sql)}
	case r.kind == msgParse:
		return execution{sql: r.sql}
	case r.kind == msgCall:
		return execution{sql: "fast-path function call"}
	case r.isSync():
		return execution{sql: "implicit commit"}
	case r.kind == msgExecute || r.ofPortal:
		p := t.portal(r.portal)
		return execution{sql: p.statement.sql, types: p.statement.types, arguments: p.arguments}
	}
	s := t.statement(r.statement)
	return execution{sql: s.sql, types: s.types, arguments: r.arguments}
}

// current returns the statement of a Query that Postgres has come to.
func (t *tracker) current(query string) string {
	if t.split == nil && strings.Contains(query, ";") {
		t.split = sqltext.Split(query)
	}
	if t.done < len(t.split) {
		return t.split[t.done]
	}
	return query
}

// statement looks a name up. One that no Parse gave may come from PREPARE.
func (t *tracker) statement(name string) *statement {
	if s := t.statements[name]; s != nil {
		return s
	}
	return &statement{sql: fmt.Sprintf("prepared statement %q", name)}
}

// portal looks a name up. One that no Bind gave may come from DECLARE.
func (t *tracker) portal(name string) *portal {
	if p := t.portals[name]; p != nil {
		return p
	}
	return &portal{statement: &statement{sql: fmt.Sprintf("cursor %q", name)}}
}
