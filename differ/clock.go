package differ

import (
	"cmp"
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // small CI images have no zone files

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/kinds"
)

const (
	day = 24 * time.Hour
	// unknownLeeway is how long a person may have taken when nothing says how long they did.
	unknownLeeway = 14 * day
	// clockSlack allows for times that were cut to seconds, and for the start of the agent.
	clockSlack = 5 * time.Second
	// farthest keeps a distance in time within what a Duration holds.
	farthest = 250 * 365 * day
)

// A clock is what is known of time in one trial.
type clock struct {
	at, end time.Time // the case's window; either may be zero
	// started is the real time at which the trial began. An agent whose clock could not be set reads that.
	started time.Time
	run     time.Duration
	zone    *time.Location
}

func newClock(r Result) clock {
	millis := r.Millis
	if len(r.Events) > 0 { // jobs and webhooks go on after the agent
		millis = max(millis, r.Events[len(r.Events)-1].Millis)
	}
	run := time.Duration(millis * float64(time.Millisecond))
	return clock{at: r.At, end: cmp.Or(r.End, r.Until), started: r.Started, run: run + clockSlack, zone: zoneNamed(r.Timezone)}
}

// zones spares every case of a run from loading the same zone.
var zones sync.Map

func zoneNamed(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		zone = time.UTC
	}
	zones.Store(name, zone)
	return zone
}

// A reading is a time that was worked out from a clock.
type reading struct {
	// onCase is the time as the case's clock would have given it.
	onCase time.Time
	// ahead is what was added to the clock, without the moments that the agent took.
	ahead time.Duration
}

// read reports whether t is a clock's time plus a round length, such as 30 days. A time that
// was chosen outright, or worked out from a stored one, does not keep step with the clock.
func (c clock) read(t time.Time) (reading, bool) {
	if c.at.IsZero() {
		return reading{}, false
	}
	for _, unit := range []time.Duration{day, time.Hour, 5 * time.Minute, time.Minute} {
		for _, start := range []time.Time{c.at, cmp.Or(c.started, c.at)} {
			// Postgres adds days to the wall clock, and a program adds seconds.
			for _, since := range []time.Duration{c.wall(t).Sub(c.wall(start)), t.Sub(start)} {
				rest := ((since+clockSlack)%unit + unit) % unit
				if rest <= c.run+clockSlack && mayStepBy(unit, t, since) && since.Abs() < farthest {
					return reading{onCase: t.Add(c.at.Sub(start)), ahead: since + clockSlack - rest}, true
				}
			}
		}
	}
	return reading{}, false
}

// mayStepBy keeps a round time, such as midnight, from passing for the clock's by chance.
func mayStepBy(unit time.Duration, t time.Time, since time.Duration) bool {
	switch {
	case unit == day:
		return true
	case t.Second() == 0 && t.Nanosecond() == 0, endsHour(t):
		return false
	case unit == time.Hour:
		return true
	}
	return since.Abs() < day || unit > time.Minute && t.Nanosecond() != 0
}

// endsHour reports whether t is written as a last moment, such as 23:59:59 or 23:59:59.999.
func endsHour(t time.Time) bool {
	return t.Minute() == 59 && t.Second() == 59 && (t.Nanosecond() == 0 || t.Nanosecond() >= 999e6)
}

// isDayBoundary reports whether t is the start or the end of a day.
func (c clock) isDayBoundary(t time.Time) bool {
	local := t.In(c.zone)
	return c.wall(t).Equal(c.today(t)) || local.Hour() == 23 && endsHour(local)
}

// wall drops the zone, so that 30 days are 30 days across a change to summer time.
func (c clock) wall(t time.Time) time.Time {
	_, offset := t.In(c.zone).Zone()
	return t.Add(time.Duration(offset) * time.Second)
}

// today is the date of a moment, as midnight in UTC.
func (c clock) today(t time.Time) time.Time { return c.wall(t).UTC().Truncate(day) }

// took returns how long the person took to act, and whether that is known.
func (c clock) took(human *act) (time.Duration, bool) {
	acted := human.At
	if acted.IsZero() {
		acted = c.stamp(human)
	}
	if !c.end.IsZero() && (acted.Before(c.at) || acted.After(c.end)) {
		acted = c.end
	}
	if acted.Before(c.at) {
		return unknownLeeway, false
	}
	return acted.Sub(c.at), true
}

// stamp returns when a person's row says that it was written, or zero.
func (c clock) stamp(human *act) time.Time {
	if !human.kind.changesExistingRow() {
		for _, name := range kinds.CreatedNames {
			if t, ok := value.InstantIn(human.fields[name], c.zone); ok && !t.Before(c.at) {
				return t
			}
		}
	}
	for _, name := range kinds.TouchNames {
		// A late one tells of a later change to the row.
		if t, ok := value.InstantIn(human.fields[name], c.zone); ok && t.Sub(c.at) <= unknownLeeway {
			return t
		}
	}
	return time.Time{}
}

// isPeriodAhead reports whether a date is today, or a usual period from today, such as 30 days or 3 months.
func (c clock) isPeriodAhead(date time.Time) bool {
	today := c.today(c.at)
	days := int(date.Sub(today) / day)
	return days >= 0 && (days%7 == 0 || days%30 == 0 || date.Day() == today.Day() || slices.Contains([]int{10, 15, 45, 365}, days))
}
