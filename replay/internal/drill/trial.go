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
	"github.com/replaydiff/replaydiff/replay/internal/stage"
)

// A drill lifts the ceilings, so these stop a runaway: the sends of a clean replay, and how many more a fault may bring.
const (
	maxCleanSends = 1000
	maxExtraSends = 100
)

// A trial is one case on the stage, as a script sees it.
type trial struct {
	ctx     context.Context
	config  *config.Config
	c       recorder.Case
	scene   *stage.Scene
	session *agent.Session
	// later is how far the clocks have been moved on.
	later     time.Duration
	mostSends int

	// The rest is shared with the wires, which call inject for one send at a time.
	mu sync.Mutex
	// fault is given the number of the send within the trial, from 1.
	fault func(number int, send recorder.Send) tap.Fault
	// failure is an error that came up within fault.
	failure error
	starts  []audit.Start
	runaway bool
}

func (t *trial) inject(send recorder.Send) tap.Fault {
	t.mu.Lock()
	number, fault := 0, t.fault
	if last := len(t.starts) - 1; last >= 0 {
		t.starts[last].Sends = append(t.starts[last].Sends, send)
		number = len(t.sendsSoFar())
	}
	t.runaway = t.runaway || number > t.mostSends
	runaway := t.runaway
	t.mu.Unlock()
	switch {
	case runaway:
		return tap.Fault{Withhold: true, Cut: true, BeforeReply: t.session.Kill}
	case fault == nil:
		return tap.Fault{}
	}
	return fault(number, send)
}

func (t *trial) sendsSoFar() (sends []recorder.Send) {
	for _, start := range t.starts {
		sends = append(sends, start.Sends...)
	}
	return sends
}

func (t *trial) setFault(fault func(number int, send recorder.Send) tap.Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fault = fault
}

// supervise starts the agent and, if it exits with an error, starts it once more.
func (t *trial) supervise(note string) error {
	if err := t.run(note); err != nil {
		return err
	}
	return t.restartAfterError()
}

func (t *trial) restartAfterError() error {
	if t.ending() != audit.Errored {
		return nil
	}
	return t.run("started again")
}

// run starts the agent, and waits for it to end.
func (t *trial) run(note string) error {
	t.begin(note)
	return t.end(t.deliver())
}

func (t *trial) begin(note string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.starts = append(t.starts, audit.Start{Millis: t.scene.Millis(), Note: note})
}

// A delivery is the agent at work. Its exit and error may be read once done is closed.
type delivery struct {
	done chan struct{}
	exit agent.Exit
	err  error
}

func (t *trial) deliver() *delivery {
	running, d := t.session.Start(t.ctx, t.c, t.c.At.Add(t.later)), &delivery{done: make(chan struct{})}
	go func() {
		defer close(d.done)
		d.exit, d.err = running.Wait()
	}()
	return d
}

// end waits for the deliveries of the present start, and notes the worst of their endings.
func (t *trial) end(deliveries ...*delivery) error {
	ending := audit.Finished
	for _, d := range deliveries {
		if its, err := t.await(d); err != nil {
			return err
		} else if its != audit.Finished {
			ending = its
		}
	}
	if ending != audit.Finished {
		if err := t.scene.Settle(t.ctx); err != nil {
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.runaway {
		ending = audit.Runaway
	}
	last := &t.starts[len(t.starts)-1]
	last.End, last.EndMillis = ending, t.scene.Millis()
	return nil
}

func (t *trial) await(d *delivery) (audit.Ending, error) {
	select {
	case <-d.done:
	case <-t.scene.Runaway():
		t.session.Kill()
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
func (t *trial) ending() audit.Ending {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.starts[len(t.starts)-1].End
}

// startsWith puts the finished sends, which know their answers, in the place of those that were held.
func (t *trial) startsWith(sends []recorder.Send) []audit.Start {
	starts := slices.Clone(t.starts)
	for i := range starts {
		n := min(len(starts[i].Sends), len(sends))
		starts[i].Sends, sends = append([]recorder.Send{}, sends[:n]...), sends[n:]
	}
	return starts
}
