package differ

import (
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
)

var timeName = text.LazyRegexp(`(?:[a-z]At|(?i:(?:^|[._])(?:at|end|start|until|anchor|after|before|created|exp|ts)|date|time|timestamp|expires|expiry))$`)

// instant reads a field as a point in time: a timestamp, or Unix time under a name such as cancel_at.
func (a *act) instant(path string, v any) (time.Time, bool) {
	c := a.scene.clock
	if t, ok := value.InstantIn(v, c.zone); ok {
		return t, true
	}
	if v == "now" && a.kind.builtIn.Service != "" && !c.at.IsZero() && timeName().MatchString(path) {
		return c.at, true
	}
	t, ok := value.Epoch(v)
	return t, ok && timeName().MatchString(path)
}

// fromClock reports whether the agent worked the time in a field out from the clock.
func (a *act) fromClock(path string, t time.Time) (reading, bool) {
	c := a.scene.clock
	if slices.Contains(a.Generated, path) {
		return reading{onCase: c.at}, true
	}
	for column, v := range a.before {
		// A time that the row held, moved by whole seconds, keeps its fraction.
		if was, ok := value.InstantIn(v, c.zone); ok && (sameFraction(was, t) || column == path && was.Equal(t)) {
			return reading{}, false
		}
	}
	return c.read(t)
}

func sameFraction(x, y time.Time) bool {
	return x.Nanosecond() != 0 && x.Nanosecond() == y.Nanosecond()
}

// sameTime compares two times in one field.
func (m *matcher) sameTime(path string, want, got time.Time) bool {
	c, tolerance := m.agent.scene.clock, m.tolerance(path)
	if want.Sub(got).Abs() <= tolerance {
		return true
	}
	read, fromClock := m.agent.fromClock(path, got)
	if !fromClock {
		return false
	}
	if read.ahead == 0 && kinds.Touched(m.agent.kind.touch, path, nil) {
		return true // the history may give a later change's stamp
	}
	if c.at.IsZero() {
		m.leave(unknownTime, path)
		return true
	}
	took, known := c.took(m.human)
	apart := want.Sub(read.onCase).Abs()
	// Nobody takes whole hours to the microsecond: such times were worked out from one stored time.
	if apart-tolerance > took+c.run || !known && apart > 0 && want.Sub(got)%time.Hour == 0 && read.ahead != 0 {
		return false
	}
	if !known && apart > tolerance+c.run {
		m.leave(unknownTime, path)
	}
	return true
}

// sameDate compares two dates in one field. A date does not show whether it came from
// the clock, so it gets leeway only for the days that passed, and the result says so.
func (m *matcher) sameDate(path string, want, got time.Time) bool {
	c, later := m.agent.scene.clock, want.Sub(got)
	if later.Abs() <= m.tolerance(path) {
		return true
	}
	written := got.Format(time.DateOnly)
	if c.at.IsZero() || later < 0 || value.At(m.agent.before, path) == written || strings.Contains(m.agent.scene.input(), written) {
		return false
	}
	took, known := c.took(m.human)
	if later > c.today(c.at.Add(took)).Sub(c.today(c.at))+m.tolerance(path) || !known && !c.isPeriodAhead(got) {
		return false
	}
	if !known || !c.isPeriodAhead(got) {
		m.leave(unknownTime, path)
	}
	return true
}

// tolerance is in seconds for a field that holds a time.
func (m *matcher) tolerance(path string) time.Duration {
	return time.Duration(min(m.agent.kind.Tolerance[path], farthest.Seconds()) * float64(time.Second))
}

// steadyTime spells a time of the agent's as any replay would give it: by its distance from the clock if it came from there.
func (a *act) steadyTime(path string, t time.Time) string {
	switch read, fromClock := a.fromClock(path, t); {
	case !fromClock:
		return "(" + t.UTC().Format(time.RFC3339Nano) + ")"
	case read.ahead != 0:
		return "(now + " + read.ahead.String() + ")"
	}
	return generated
}
