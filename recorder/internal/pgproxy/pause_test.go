package pgproxy

import (
	"testing"
	"time"
)

func TestWhatOutlivesAPause(t *testing.T) {
	r := newRig(t)
	for _, test := range []struct {
		reason            string
		statements        []string
		stays, unfinished bool
	}{
		{"an idle connection stays", []string{"select 1", "begin; set local work_mem = '5MB'; commit"}, true, false},
		{"a temporary table goes with its backend", []string{"create temp table t ()"}, true, false},
		{"a later setting can be neither kept nor dropped", []string{"select 1", "set work_mem = '5MB'"}, false, false},
		{"nor can one made by a function", []string{"select 1", "select set_config('a.b', 'c', false)"}, false, false},
		{"an open transaction is lost work", []string{"begin", "insert into orders values (1)"}, false, true},
	} {
		r.newTrial()
		conn := r.connect("")
		for _, sql := range append([]string{"set application_name = pool"}, test.statements...) {
			_, err := conn.Exec(t.Context(), sql)
			r.must(err)
		}
		r.proxy.Pause()
		unfinished, worked := len(r.recording().Problems) > 0, r.proxy.Resume()
		var fresh bool
		err := conn.QueryRow(t.Context(), "select current_setting('application_name') = 'pool' and to_regclass('t') is null").Scan(&fresh)
		if fresh != test.stays || unfinished != test.unfinished || worked {
			t.Errorf("%s: usable %v (%v), unfinished %v, worked %v", test.reason, fresh, err, unfinished, worked)
		}
	}
}

func TestAStatementDuringAPauseWaitsAndIsReported(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	r.proxy.Pause()
	done := make(chan error, 1)
	go func() {
		_, err := conn.Exec(t.Context(), "insert into orders values (1)")
		done <- err
	}()
	for waiting := false; !waiting; {
		select {
		case err := <-done:
			t.Fatalf("the statement did not wait: %v", err)
		case <-time.After(time.Millisecond):
		}
		r.proxy.mu.Lock()
		waiting = r.proxy.worked
		r.proxy.mu.Unlock()
	}
	if !r.proxy.Resume() {
		t.Error("the statement was not reported")
	}
	r.must(<-done)
}
