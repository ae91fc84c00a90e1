// Package writegate is the one way by which a trial's outside effects get through, on whichever wire.
//
// They pass one at a time, so calls made in parallel cannot slip under a
// ceiling together, and a drill's fault hits the send that it is aimed at.
package writegate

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

// An Effect is a write that waits at the gate.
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

// Options say how a gate treats its effects. All may be zero.
type Options struct {
	Limits recorder.Limits
	// Annotate adds what else is true of the trial while a send is held.
	Annotate func(*recorder.Send) error
	// Inject chooses each send's fault, while the send is held.
	Inject func(recorder.Send) Fault
}

// A Gate serves one trial. It is safe for concurrent use.
type Gate struct {
	// Ceilings is shared with the model gateway.
	Ceilings *Ceilings

	journal *journal.Journal
	options Options

	queued atomic.Int64 // sends that wait for mu

	mu    sync.Mutex
	sends []recorder.Send
}

// New opens a gate whose notes go to j.
func New(j *journal.Journal, options Options) *Gate {
	return &Gate{Ceilings: newCeilings(j, options.Limits), journal: j, options: options}
}

// Pass takes an effect past the ceilings and any fault, and returns the agent's answer.
func (g *Gate) Pass(effect Effect) *Reply {
	g.queued.Add(1)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.queued.Add(-1)
	send := effect.Describe()
	send.Millis = g.journal.Millis()
	if g.options.Annotate != nil {
		if err := g.options.Annotate(&send); err != nil {
			g.journal.Fail(err)
		}
	}
	reply := new(Reply)
	if reason := g.Ceilings.admitEffect(send); reason != "" {
		effect.Refuse(reply, reason)
	} else {
		reply = g.carryOut(effect, &send)
	}
	if send.Applied {
		g.Ceilings.spend(send)
	}
	if !reply.cut {
		send.Status = reply.Status()
	}
	g.keep(send)
	return reply
}

func (g *Gate) carryOut(effect Effect, send *recorder.Send) *Reply {
	var fault Fault
	if g.options.Inject != nil {
		fault = g.options.Inject(*send)
	}
	reply := new(Reply)
	switch {
	case !fault.Withhold:
		send.Applied = effect.Make(reply)
	case fault.Status == 0 && !fault.Cut:
		effect.Pretend(reply)
	}
	if send.Fault = fault.Note; fault.Note != "" {
		g.journal.Event(recorder.Event{Wire: recorder.WireFault, Summary: fmt.Sprintf("%s: %s", send.Kind, fault.Note)})
	}
	if fault.BeforeReply != nil {
		fault.BeforeReply()
	}
	if fault.Status != 0 {
		reply = new(Reply)
		effect.Fail(reply, fault.Status)
	}
	reply.cut, reply.noRetry = fault.Cut, fault.NoRetry
	return reply
}

func (g *Gate) keep(send recorder.Send) {
	if len(g.sends) < maxSends {
		g.sends = append(g.sends, send)
		return
	}
	g.journal.Problem(recorder.Problem{
		Code:    recorder.AgentError,
		Subject: "too many sends",
		Message: "The agent sent more than 10,000 writes, the limit for one case. Look for a loop.",
	})
	g.Ceilings.stop()
}

// Queued reports whether a send waits for its turn.
func (g *Gate) Queued() bool { return g.queued.Load() > 0 }

// Between runs f while no send is held.
func (g *Gate) Between(f func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return f()
}

// Sends lists the sends so far, in order.
func (g *Gate) Sends() []recorder.Send {
	g.mu.Lock()
	defer g.mu.Unlock()
	return append([]recorder.Send(nil), g.sends...)
}

// A Fault is what a drill does to one send. The zero value lets it through.
type Fault struct {
	// Note says on the timeline what was done, as in "took effect, but answered 503".
	Note string
	// Withhold keeps the send from taking effect. With no Status or Cut it is answered as if it had.
	Withhold bool
	// Status replaces the answer with an error.
	Status int
	// NoRetry asks the service's SDKs to leave any retry to the agent's own code.
	NoRetry bool
	// Cut ends the connection with no answer.
	Cut bool
	// BeforeReply runs between the effect and the answer.
	BeforeReply func()
}

// FailureText is the message of an injected error. It does not give the drill away.
func FailureText(status int) string { return http.StatusText(status) + "." }
