package differ

import (
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
)

var timeName = text.LazyRegexp(
	`(?:[a-z]At|(?i:(?:^|[._])(?:at|end|start|until|anchor|after|before|created|exp|ts)|date|time|timestamp|expires|expiry))$`)

// instant reads a field as a point in time: a timestamp, or Unix time.
// A number is that under a name such as cancel_at, or if it is the clock's time of day.
func (a *act) instant(path string, v any) (time.Time, bool) {
	c := a.scene.clock
	if t, ok := value.InstantIn(v, c.zone); ok {
		return t, true
	}
	if v == "now" && a.kind.builtIn.Service != "" && !c.at.IsZero() && timeName().MatchString(path) {
		return c.at, true
	}
	t, ok := value.Epoch(v)
	if !ok || timeName().MatchString(path) {
		return t, ok
	}
	read, fromClock := c.read(t)
	return t, fromClock && read.ahead%day == 0 && !idName().MatchString(path) && !a.kind.money
}

// fromClock reports whether the agent worked the time in a field out from the clock.
func (a *act) fromClock(path string, t time.Time) (reading, bool) {
	c := a.scene.clock
	if slices.Contains(a.Generated, path) {
		return reading{onCase: c.at}, true
	}
	if a.fromRow(path, t) {
		return reading{}, false
	}
	return c.read(t)
}

// fromRow reports whether a time is one that the row held. Moved by whole seconds, it keeps its fraction.
func (a *act) fromRow(path string, t time.Time) bool {
	for column, v := range a.before {
		if was, ok := value.InstantIn(v, a.scene.clock.zone); ok && (sameFraction(was, t) || column == path && was.Equal(t)) {
			return true
		}
	}
	return false
}

// perhapsFromClock reports whether a time that is no round length from the clock still bears its mark:
// a fraction of a second, which nobody chooses, or the clock's own hour and minute.
func (a *act) perhapsFromClock(path string, t time.Time) bool {
	c := a.scene.clock
	if c.at.IsZero() || a.fromRow(path, t) || strings.Contains(a.scene.input(), t.Format("04:05.999")) {
		return false
	}
	if t.Nanosecond() != 0 {
		return !endsHour(t)
	}
	sinceMinute := (c.wall(t).Sub(c.wall(c.at.Truncate(time.Minute)))%day + day) % day
	return t.Second() == 0 && t.Minute()%15 != 0 && sinceMinute <= c.run+time.Duration(c.at.Second())*time.Second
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
	if !fromClock && c.isDayBoundary(got) && c.wall(want).Sub(c.wall(got))%day == 0 {
		return !m.agent.fromRow(path, got) && m.sameDate(path, c.today(want), c.today(got))
	}
	if !fromClock {
		return m.perhapsSameTime(path, want, got)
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

// perhapsSameTime gives a time that may be the clock's only the leeway that is known, and the result says so.
func (m *matcher) perhapsSameTime(path string, want, got time.Time) bool {
	c, later := m.agent.scene.clock, want.Sub(got)
	took, known := c.took(m.human)
	if !known || later < -c.run || later > took+time.Minute || sameFraction(want, got) || !m.agent.perhapsFromClock(path, got) {
		return false
	}
	m.leave(oddTime, path)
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
	case !fromClock && t.Nanosecond() != 0 && a.perhapsFromClock(path, t) && t.Sub(a.scene.clock.at).Abs() < farthest:
		return "(about now + " + t.Sub(a.scene.clock.at).Truncate(time.Minute).String() + ")"
	case !fromClock:
		return "(" + t.UTC().Format(time.RFC3339Nano) + ")"
	case read.ahead != 0:
		return "(now + " + read.ahead.String() + ")"
	}
	return generated
}
