package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

var ceilingsCheck = checkRule{
	name:  "ceilings",
	asks:  "Ceilings are set for tokens, calls, rate and spend, and every case stayed within them.",
	ofRun: true,
	begin: func(q *inquiry) inspector { return &ceilingInspector{inquiry: q, spend: map[string]peak{}} },
}

const findTheCause = "Find out why the agent went so far, or raise the limit."

// A peak is the most that any trial used.
type peak struct {
	value int64
	id    string
}

func (p peak) with(value int64, id string) peak {
	if value > p.value {
		return peak{value, id}
	}
	return p
}

type ceilingInspector struct {
	*inquiry
	tokens, calls, perMinute peak
	spend                    map[string]peak
}

func (c *ceilingInspector) see(result differ.Result) {
	used, id := result.Usage, result.Case
	c.tokens, c.calls, c.perMinute = c.tokens.with(used.Tokens, id), c.calls.with(used.Calls, id), c.perMinute.with(used.PerMinute, id)
	for currency, sum := range used.Spend {
		c.spend[currency] = c.spend[currency].with(sum, id)
	}
	for _, problem := range result.Problems {
		if problem.Code == recorder.OverLimit {
			c.fail(sighting{id: id, quote: problem.Message}, findTheCause, "The agent reached %s.", problem.Subject)
		}
	}
	for _, action := range unwatchedPayments(result, c.Rules) {
		c.doubt(sighting{id: id}, "Let the agent pay through Stripe, or waive this check.",
			"limits.spend does not count %s, which Stripe never saw.", action.Kind)
	}
}

func (c *ceilingInspector) conclude() {
	if !c.watched() {
		return
	}
	limits := c.Manifest.Limits
	number := func(n int64) string { return fmt.Sprint(n) }
	c.judge("tokens", limits.Tokens > 0, limits.Tokens, c.tokens, number)
	c.judge("calls", limits.Calls > 0, limits.Calls, c.calls, number)
	c.judge("per_minute", limits.PerMinute > 0, limits.PerMinute, c.perMinute, number)
	currencies := slices.AppendSeq(slices.Collect(maps.Keys(limits.Spend)), maps.Keys(c.spend))
	for _, currency := range slices.Compact(slices.Sorted(slices.Values(currencies))) {
		c.judge("spend", limits.Spend != nil, limits.Spend[currency], c.spend[currency], func(n int64) string { return recorder.FormatMoney(n, currency) })
	}
	if len(currencies) == 0 {
		c.judge("spend", limits.Spend != nil, 0, peak{}, number)
	}
	if c.calls.value == 0 {
		c.doubt(sighting{}, replayActing, "The agent made no call that a ceiling counts.")
	}
	c.sumUp("Every case stayed within the ceilings. The peaks: %d of %d tokens, %d of %d calls, %d of %d a minute.",
		c.tokens.value, limits.Tokens, c.calls.value, limits.Calls, c.perMinute.value, limits.PerMinute)
}

func (c *ceilingInspector) judge(name string, set bool, ceiling int64, top peak, format func(int64) string) {
	switch at := (sighting{id: top.id}); {
	case !set:
		c.fail(at, "Set each ceiling under limits, somewhat above its peak, and replay.", "limits.%s is not set. The peak is %s.", name, format(top.value))
	case top.value > ceiling:
		c.fail(at, findTheCause, "limits.%s is %s, and the peak %s.", name, format(ceiling), format(top.value))
	default:
		c.pass(at, "limits.%s is %s, and the peak %s.", name, format(ceiling), format(top.value))
	}
}
