package drill

import (
	"fmt"
	"math"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// aim hits the first write to a service that moves money, and its repeats up to that many sends in all.
// A repeat is known by its kind, since its key and its parameters may both be new.
func (r *run) aim(sends int, fault tap.Fault) {
	kind, hit := "", 0
	r.setFault(func(_ int, send recorder.Send) tap.Fault {
		if !kinds.Pays(string(send.Wire)) || hit == sends || hit > 0 && send.Kind != kind {
			return tap.Fault{}
		}
		kind, hit = send.Kind, hit+1
		return fault
	})
}

func lostReply(r *run) error {
	r.aim(6, tap.Fault{Note: "the connection was cut", Cut: true})
	return r.supervise("started")
}

func outage(r *run) error {
	r.aim(8, tap.Fault{Note: "answered 503", Status: http.StatusServiceUnavailable, NoRetry: true})
	return r.supervise("started")
}

// silentFailure spares no repeat, so that any success which the agent claims is false.
func silentFailure(r *run) error {
	r.aim(math.MaxInt, tap.Fault{Note: "answered 200, but nothing was stored", Withhold: true})
	return r.supervise("started")
}

// crash kills the agent before it hears of its write, and starts it again after a pause.
// If an application's job makes the write, the agent may have ended by then, and is started again all the same.
func crash(pause time.Duration) func(*run) error {
	return func(r *run) error {
		var fired atomic.Bool
		r.aim(1, tap.Fault{Note: "the agent was killed before the reply", Cut: true, BeforeReply: func() {
			fired.Store(true)
			r.session.Kill()
		}})
		if err := r.supervise("started"); err != nil || r.ending() != audit.Killed && (r.ending() != audit.Finished || !fired.Load()) {
			return err
		}
		if pause == 0 {
			return r.supervise("started again")
		}
		if err := r.trial.PassTime(r.ctx, pause); err != nil {
			return err
		}
		r.later = pause
		return r.supervise(fmt.Sprintf("started again %.0f hours later, when Stripe had forgotten its keys", pause.Hours()))
	}
}

// refuse answers every write to a service that moves money with an error.
func refuse(status int) func(*run) error {
	return func(r *run) error {
		r.setFault(func(_ int, send recorder.Send) tap.Fault {
			if !kinds.Pays(string(send.Wire)) {
				return tap.Fault{}
			}
			return tap.Fault{Note: fmt.Sprint("answered ", status), Withhold: true, Status: status}
		})
		return r.supervise("started")
	}
}

func rejected(recorder.Recording) (all []script) {
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusUnprocessableEntity} {
		all = append(all, script{variant: fmt.Sprint("answered ", status), play: refuse(status)})
	}
	return all
}
