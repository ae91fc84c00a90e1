package trial

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// quietTime covers the step from one piece of work to the next, as from a reply to the call that follows it.
	quietTime  = 100 * time.Millisecond
	settleTime = 30 * time.Second
	lookEvery  = 5 * time.Millisecond
)

// Settle waits until the application has done what the agent set off. If that takes too long, the case is a timeout.
func (t *Trial) Settle(ctx context.Context) error {
	if t.worker.App == nil {
		return nil
	}
	taps, started := t.worker.DB.Taps, time.Now()
	for activity, since := -1, started; ctx.Err() == nil; time.Sleep(lookEvery) {
		if err := t.worker.App.Alive(); err != nil {
			return err
		}
		if latest := taps.Activity(); latest != activity {
			activity, since = latest, time.Now()
		}
		pending := taps.Pending()
		if len(pending) == 0 && time.Since(since) >= quietTime {
			return nil
		}
		if time.Since(started) > settleTime {
			t.unsettled(pending)
			return nil
		}
	}
	return ctx.Err()
}

func (t *Trial) unsettled(pending []string) {
	if len(pending) == 0 {
		pending = []string{"work that keeps coming"}
	}
	t.problems = append(t.problems, recorder.Problem{
		Code: recorder.Timeout, Subject: "settle",
		Message: fmt.Sprintf("The case did not settle within %s. Still under way: %s.", settleTime, strings.Join(pending, ", ")),
	})
}
