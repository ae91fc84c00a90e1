package appproxy

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// retryTime bounds the wait for a retry, since the agent may be waiting for the first write's outcome instead.
const retryTime = 5 * time.Second

// A LostReply lets the agent's first write take effect, and ends its connection with no answer.
type LostReply struct {
	taken, cut atomic.Bool
	waiting    context.Context
	// StopWaiting ends [LostReply.AwaitRetry] for good.
	StopWaiting context.CancelFunc
}

// NewLostReply serves one trial.
func NewLostReply() *LostReply {
	l := new(LostReply)
	l.waiting, l.StopWaiting = context.WithCancel(context.Background())
	return l
}

func (l *LostReply) serve(j *journal.Journal, next http.Handler, w http.ResponseWriter, r *http.Request) {
	if l.taken.Swap(true) {
		defer l.StopWaiting()
		next.ServeHTTP(w, r)
		return
	}
	next.ServeHTTP(new(writegate.Reply), r)
	l.cut.Store(true)
	time.AfterFunc(retryTime, l.StopWaiting)
	j.Event(recorder.Event{Wire: recorder.WireFault, Code: recorder.AppReplyCut, Summary: "the application's reply was cut"})
	panic(http.ErrAbortHandler) // how a handler asks the server to hang up
}

// AwaitRetry waits, if the reply has been cut, until the agent's next write has been answered.
func (l *LostReply) AwaitRetry(ctx context.Context) {
	if l.cut.Load() {
		select {
		case <-l.waiting.Done():
		case <-ctx.Done():
		}
	}
}
