package pgproxy

import (
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func TestAHoldLetsATransactionEndAndKeepsTheSession(t *testing.T) {
	r := newRig(t)
	conn := r.connect("")
	_, err := conn.Exec(t.Context(), "select 1; set work_mem = '5MB'; begin")
	r.must(err)
	ended := make(chan bool)
	go func() { ended <- r.proxy.Hold() }()
	time.Sleep(20 * time.Millisecond)
	_, err = conn.Exec(t.Context(), "insert into orders values ($1)", 1)
	r.must(err)
	_, err = conn.Exec(t.Context(), "commit")
	if r.must(err); <-ended {
		t.Fatal("the session was ended")
	}

	var setting string
	done := make(chan error)
	go func() { done <- conn.QueryRow(t.Context(), "select current_setting('work_mem')").Scan(&setting) }()
	select {
	case err := <-done:
		t.Fatalf("the next statement did not wait: %v", err)
	case <-time.After(50 * time.Millisecond):
	}
	r.proxy.Release()
	if r.must(<-done); setting != "5MB" {
		t.Errorf("work_mem is %s", setting)
	}
}

func TestAHoldEndsATransactionThatStaysOpen(t *testing.T) {
	needs.Time(t)
	r := newRig(t)
	_, err := r.connect("").Exec(t.Context(), "begin")
	if r.must(err); !r.proxy.Busy() || !r.proxy.Hold() || r.proxy.Busy() {
		t.Error("the transaction was not seen, or not ended")
	}
}
