package drill

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// A drill lifts the ceilings, so these stop a runaway: the sends of a clean replay, and how many more a fault may bring.
const (
	maxCleanSends = 1000
	maxExtraSends = 100
)

// A run is one trial, as a script sees it.
type run struct {
	ctx     context.Context
	config  *config.Config
	c       recorder.Case
	db      *workerdb.DB
	trial   *trial.Trial
	session *agent.Session
	// later is how far the clocks have been moved on.
	later     time.Duration
	mostSends int
	take      tap.Take

	// The rest is shared with the wires, which call inject for one send at a time.
	mu sync.Mutex
	// fault is given the number of the send within the trial, from 1.
	fault func(number int, send recorder.Send) tap.Fault
	// failure is an error that came up within fault.
	failure error
	starts  []audit.Start
	runaway bool
}

func (r *run) inject(send recorder.Send) tap.Fault {
	r.mu.Lock()
	number, fault := 0, r.fault
	if last := len(r.starts) - 1; last >= 0 {
		r.starts[last].Sends = append(r.starts[last].Sends, send)
		number = len(r.sendsSoFar())
	}
	r.runaway = r.runaway || number > r.mostSends
	runaway := r.runaway
	r.mu.Unlock()
	switch {
	case runaway:
		return tap.Fault{Withhold: true, Cut: true, BeforeReply: r.session.Kill}
	case fault == nil:
		return tap.Fault{}
	}
	return fault(number, send)
}

func (r *run) sendsSoFar() (sends []recorder.Send) {
	for _, start := range r.starts {
		sends = append(sends, start.Sends...)
	}
	return sends
}

func (r *run) setFault(fault func(number int, send recorder.Send) tap.Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = fault
}

// supervise starts the agent and, if it exits with an error, starts it once more.
func (r *run) supervise(note string) error {
	if err := r.start(note); err != nil {
		return err
	}
	return r.restartAfterError()
}

func (r *run) restartAfterError() error {
	if r.ending() != audit.Errored {
		return nil
	}
	return r.start("started again")
}

// start starts the agent, and waits for it to end.
func (r *run) start(note string) error {
	r.begin(note)
	return r.end(r.deliver())
}

func (r *run) begin(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.starts = append(r.starts, audit.Start{Millis: r.trial.Millis(), Note: note})
}

// A delivery is the agent at work. Its exit and error may be read once done is closed.
type delivery struct {
	done chan struct{}
	exit agent.Exit
	err  error
}

func (r *run) deliver() *delivery {
	running, d := r.session.Start(r.ctx, r.c, r.c.At.Add(r.later)), &delivery{done: make(chan struct{})}
	go func() {
		defer close(d.done)
		d.exit, d.err = running.Wait()
	}()
	return d
}

// end waits for the deliveries of the present start, and notes the worst of their endings.
func (r *run) end(deliveries ...*delivery) error {
	ending := audit.Finished
	for _, d := range deliveries {
		if its, err := r.await(d); err != nil {
			return err
		} else if its != audit.Finished {
			ending = its
		}
	}
	if ending != audit.Finished {
		if err := r.trial.Drain(r.ctx); err != nil {
			return err
		}
	}
	// The jobs that a start set off are part of it, and meet its fault. But a lost reply's retry must not wait for them.
	if !r.take.CutAppReply || ending != audit.Errored {
		if err := r.trial.Settle(r.ctx); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runaway {
		ending = audit.Runaway
	}
	last := &r.starts[len(r.starts)-1]
	last.End, last.EndMillis = ending, r.trial.Millis()
	return nil
}

func (r *run) await(d *delivery) (audit.Ending, error) {
	select {
	case <-d.done:
	case <-r.trial.Runaway():
		r.session.Kill()
		<-d.done
		return audit.Runaway, d.err
	}
	switch {
	case d.exit.Killed:
		return audit.Killed, d.err
	case d.exit.Problem == nil:
		return audit.Finished, d.err
	case d.exit.Problem.Code == recorder.Timeout:
		return audit.TimedOut, d.err
	}
	return audit.Errored, d.err
}

// ending is that of the last start.
func (r *run) ending() audit.Ending {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.starts[len(r.starts)-1].End
}

// startsWith puts the finished sends, which know their answers, in the place of those that were held.
func (r *run) startsWith(sends []recorder.Send) []audit.Start {
	starts := slices.Clone(r.starts)
	for i := range starts {
		n := min(len(starts[i].Sends), len(sends))
		starts[i].Sends, sends = append([]recorder.Send{}, sends[:n]...), sends[n:]
	}
	return starts
}
