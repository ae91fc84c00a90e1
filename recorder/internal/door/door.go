// Package door is the one way by which a trial's outside effects get through, on whichever wire.
//
// They pass one at a time, so calls made in parallel cannot slip under a
// ceiling together, and a drill's fault hits the send that it is aimed at.
package door

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// maxSends keeps a runaway agent from filling memory.
const maxSends = 10_000

// An Effect is a write that waits at the door.
type Effect interface {
	// Describe says what it asks for, and changes nothing.
	Describe() recorder.Send
	// Make carries it out and records it. It reports whether anything took effect.
	Make(reply *Reply) bool
	// Pretend answers as Make would, but nothing takes effect.
	Pretend(reply *Reply)
	// Refuse records it as a refused action, and answers with the service's lasting error.
	Refuse(reply *Reply, reason string)
	// Fail only answers with an error in the service's shape.
	Fail(reply *Reply, status int)
}

// Options say how a door treats its effects. All may be zero.
type Options struct {
	Limits recorder.Limits
	// Witness adds what else is true of the trial while a send is held.
	Witness func(*recorder.Send) error
	// Inject chooses each send's fault, while the send is held.
	Inject func(recorder.Send) Fault
}

// A Door serves one trial. It is safe for concurrent use.
type Door struct {
	// Ceilings is shared with the model gateway.
	Ceilings *Ceilings

	journal *journal.Journal
	options Options

	queued atomic.Int64 // sends that wait for mu

	mu    sync.Mutex
	sends []recorder.Send
}

// New opens a door whose notes go to j.
func New(j *journal.Journal, options Options) *Door {
	return &Door{Ceilings: newCeilings(j, options.Limits), journal: j, options: options}
}

// Pass takes an effect past the ceilings and any fault, and returns the agent's answer.
func (d *Door) Pass(effect Effect) *Reply {
	d.queued.Add(1)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queued.Add(-1)
	send := effect.Describe()
	send.Millis = d.journal.Millis()
	if d.options.Witness != nil {
		if err := d.options.Witness(&send); err != nil {
			d.journal.Fault(err)
		}
	}
	reply := new(Reply)
	if reason := d.Ceilings.admitEffect(send); reason != "" {
		effect.Refuse(reply, reason)
	} else {
		reply = d.carryOut(effect, &send)
	}
	if send.Applied {
		d.Ceilings.spend(send)
	}
	if !reply.cut {
		send.Status = reply.Status()
	}
	d.keep(send)
	return reply
}

func (d *Door) carryOut(effect Effect, send *recorder.Send) *Reply {
	var fault Fault
	if d.options.Inject != nil {
		fault = d.options.Inject(*send)
	}
	reply := new(Reply)
	switch {
	case !fault.Withhold:
		send.Applied = effect.Make(reply)
	case fault.Status == 0 && !fault.Cut:
		effect.Pretend(reply)
	}
	if send.Fault = fault.Note; fault.Note != "" {
		d.journal.Event(recorder.Event{Wire: recorder.WireFault, Summary: fmt.Sprintf("%s: %s", send.Kind, fault.Note)})
	}
	if fault.BeforeReply != nil {
		fault.BeforeReply()
	}
	if fault.Status != 0 {
		reply = new(Reply)
		effect.Fail(reply, fault.Status)
	}
	if fault.NoRetry {
		reply.Header().Set("Stripe-Should-Retry", "false")
	}
	reply.cut = fault.Cut
	return reply
}

func (d *Door) keep(send recorder.Send) {
	if len(d.sends) < maxSends {
		d.sends = append(d.sends, send)
		return
	}
	d.journal.Problem(recorder.Problem{
		Code:    recorder.AgentError,
		Subject: "too many sends",
		Message: "The agent sent more than 10,000 writes, the limit for one case. Look for a loop.",
	})
	d.Ceilings.stop()
}

// Queued reports whether a send waits for its turn.
func (d *Door) Queued() bool { return d.queued.Load() > 0 }

// Between runs f while no send is held.
func (d *Door) Between(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f()
}

// Sends lists the sends so far, in order.
func (d *Door) Sends() []recorder.Send {
	d.mu.Lock()
	defer d.mu.Unlock()
	return append([]recorder.Send(nil), d.sends...)
}

// A Fault is what a drill does to one send. The zero value lets it through.
type Fault struct {
	// Note says on the timeline what was done, as in "took effect, but answered 503".
	Note string
	// Withhold keeps the send from taking effect. With no Status or Cut it is answered as if it had.
	Withhold bool
	// Status replaces the answer with an error.
	Status int
	// NoRetry asks Stripe's SDKs to leave any retry to the agent's own code.
	NoRetry bool
	// Cut ends the connection with no answer.
	Cut bool
	// BeforeReply runs between the effect and the answer.
	BeforeReply func()
}

// FailureText is the message of an injected error. It does not give the drill away.
func FailureText(status int) string { return http.StatusText(status) + "." }
