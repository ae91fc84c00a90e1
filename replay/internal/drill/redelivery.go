package drill

import (
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

const (
	// leastPatience, on top of twice the clean replay's time, is how long a send is held for
	// a delivery that waits where we cannot see it: on a file's lock, or in a server's queue.
	leastPatience = 3 * time.Second
	lookEvery     = 10 * time.Millisecond
)

func redelivery(clean recorder.Recording) []script {
	return []script{{play: func(r *run) error {
		patience := min(leastPatience+2*time.Duration(clean.Millis)*time.Millisecond, r.config.Agent.Timeout/4)
		if err := r.deliverTwice(patience, len(clean.Sends) > 0); err != nil {
			return err
		}
		if err := r.restartAfterError(); err != nil {
			return err
		}
		return r.supervise("given the case once more")
	}}}
}

// deliverTwice makes the race that two workers would only sometimes have. The second starts while the first's
// first send is held, and each send is held until the other delivery can get no further.
func (r *run) deliverTwice(patience time.Duration, sends bool) error {
	var first, second *delivery
	sending, bothStarted := make(chan struct{}), make(chan struct{})
	inStep := true
	r.setFault(func(number int, _ recorder.Send) tap.Fault {
		if number == 1 {
			close(sending)
		}
		<-bothStarted
		inStep = inStep && r.holdFor(patience, first, second)
		return tap.Fault{}
	})
	defer r.setFault(nil)

	r.begin("given the case twice at once")
	first = r.deliver()
	if sends {
		select {
		case <-sending:
		case <-first.done:
		case <-r.trial.Runaway():
		}
	}
	second = r.deliver()
	close(bothStarted)
	return r.end(first, second)
}

// holdFor waits until the other delivery has a send of its own, or waits for a lock. It reports
// false once there is no other to wait for: one has ended, or patience has.
func (r *run) holdFor(patience time.Duration, first, second *delivery) bool {
	deadline := time.After(patience)
	for {
		stalled, err := r.trial.Stalled(r.ctx)
		if err != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.failure = err
			return false
		}
		if stalled {
			return true
		}
		select {
		case <-first.done:
			return false
		case <-second.done:
			return false
		case <-deadline:
			return false
		case <-time.After(lookEvery):
		}
	}
}
