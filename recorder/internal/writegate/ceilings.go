package writegate

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// maxRefusals leaves an agent room to notice a refusal and hand off. One that goes on calling is a runaway.
const maxRefusals = 10

// Ceilings enforce the limits of one trial. They are safe for concurrent use.
type Ceilings struct {
	journal *journal.Journal
	limits  recorder.Limits
	runaway chan struct{}
	stop    func()

	mu       sync.Mutex
	used     recorder.Usage
	recent   []float64 // when each effect of the last minute came
	reserved int64     // tokens of the model calls under way
	refusals int
}

func newCeilings(j *journal.Journal, limits recorder.Limits) *Ceilings {
	c := &Ceilings{journal: j, limits: limits, runaway: make(chan struct{})}
	c.stop = sync.OnceFunc(func() {
		j.Event(recorder.Event{Wire: recorder.WireAgent, Summary: "stopped: it went on calling past a ceiling", Failed: true})
		close(c.runaway)
	})
	return c
}

// Runaway is closed when the agent should be stopped.
func (c *Ceilings) Runaway() <-chan struct{} { return c.runaway }

// Usage is what has been used so far.
func (c *Ceilings) Usage() recorder.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	used := c.used
	used.Spend = maps.Clone(used.Spend)
	return used
}

// admitEffect counts an outside effect, or gives the reason why it is refused.
func (c *Ceilings) admitEffect(send recorder.Send) (refusal string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	minuteAgo := send.Millis - float64(time.Minute.Milliseconds())
	c.recent = slices.DeleteFunc(c.recent, func(millis float64) bool { return millis <= minuteAgo })
	ceiling, listed := c.limits.Spend[send.Currency]
	spends := send.Amount > 0 && c.limits.Spend != nil
	switch {
	case passes(c.used.Calls+1, c.limits.Calls):
		return c.refuse("calls", "%d calls", c.limits.Calls)
	case passes(int64(len(c.recent))+1, c.limits.PerMinute):
		return c.refuse("per_minute", "%d outside effects a minute", c.limits.PerMinute)
	case spends && !listed:
		return c.refuse("spend", "nothing in %q, a currency that it does not list", send.Currency)
	case spends && send.Amount > ceiling-c.used.Spend[send.Currency]:
		return c.refuse("spend", "%s", recorder.FormatMoney(ceiling, send.Currency))
	}
	c.used.Calls++
	c.recent = append(c.recent, send.Millis)
	c.used.PerMinute = max(c.used.PerMinute, int64(len(c.recent)))
	return ""
}

func (c *Ceilings) spend(send recorder.Send) {
	if send.Amount == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.used.Spend == nil {
		c.used.Spend = recorder.Amounts{}
	}
	c.used.Spend[send.Currency] += send.Amount
}

// AdmitModelCall counts a model call and sets its estimated tokens aside, or gives
// the reason why it is refused. An admitted call must end with [Ceilings.SettleModelCall].
func (c *Ceilings) AdmitModelCall(estimate int64) (refusal string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case passes(c.used.Calls+1, c.limits.Calls):
		return c.refuse("calls", "%d calls", c.limits.Calls)
	case passes(c.used.Tokens+c.reserved+max(estimate, 1), c.limits.Tokens):
		return c.refuse("tokens", "%d tokens", c.limits.Tokens)
	}
	c.used.Calls++
	c.reserved += estimate
	return ""
}

// SettleModelCall puts the tokens that a call took in the place of its estimate.
// A reply's length is known only afterwards, so this too can find the ceiling passed.
func (c *Ceilings) SettleModelCall(estimate, tokens int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reserved -= estimate
	c.used.Tokens += tokens
	if passes(c.used.Tokens, c.limits.Tokens) {
		c.note("tokens", fmt.Sprintf("A model's reply took the case past limits.tokens, which allows %d tokens.", c.limits.Tokens))
	}
}

func passes(value, ceiling int64) bool { return ceiling > 0 && value > ceiling }

func (c *Ceilings) refuse(limit, format string, args ...any) string {
	reason := fmt.Sprintf("The call was refused: limits.%s allows a case %s.", limit, fmt.Sprintf(format, args...))
	c.note(limit, reason)
	if c.refusals++; c.refusals >= maxRefusals {
		c.stop()
	}
	return reason
}

func (c *Ceilings) note(limit, message string) {
	c.journal.Problem(recorder.Problem{
		Code:    recorder.OverLimit,
		Subject: "limits." + limit,
		Message: message + " Find out why the agent went so far, or raise the limit.",
	})
}
