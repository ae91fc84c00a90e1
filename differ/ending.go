package differ

import (
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
)

// The fields that say when a cancelled subscription ends.
const (
	cancelAt    = "cancel_at"
	atPeriodEnd = "cancel_at_period_end"
)

const (
	// soon is how far ahead an end is still now, since Stripe takes no date in the past.
	soon = 5 * time.Minute
	// longestMonth is how far off the period's end may be taken to lie when the history does not give it.
	longestMonth = 31 * day
)

// An ending is when a cancelled subscription ends, however that was spelled.
type ending struct {
	when when
	date time.Time // of endsOnDate
}

type when int

const (
	notSaid when = iota
	endsNow
	endsWithPeriod
	endsOnDate
)

func (k *kind) isEnding(field string) bool {
	return k.name == kinds.Cancel && (field == cancelAt || field == atPeriodEnd)
}

// ending reads an act's respelled fields. Its side took that long to act.
func (a *act) ending(fields map[string]any, periodEnd time.Time, took time.Duration) ending {
	date, dated := a.instant(cancelAt, fields[cancelAt])
	switch start := a.scene.clock.at; {
	case dated && !periodEnd.IsZero() && date.Unix() == periodEnd.Unix():
		return ending{when: endsWithPeriod}
	case dated && !start.IsZero() && date.After(start.Add(-soon)) && date.Before(start.Add(took+soon)):
		return ending{when: endsNow}
	case fields[cancelAt] != nil:
		return ending{endsOnDate, date}
	case fields[atPeriodEnd] == nil:
		return ending{}
	case fields[atPeriodEnd] == false:
		return ending{when: endsNow}
	}
	return ending{when: endsWithPeriod}
}

func (m *matcher) endingDifferences(human, agent map[string]any) []difference {
	k, c := m.human.kind, m.agent.scene.clock
	if k.ignores(atPeriodEnd) && agent[cancelAt] == nil || k.ignores(cancelAt) && m.agent.Fields[cancelAt] != nil {
		return nil
	}
	took, known := c.took(m.human)
	if !known {
		took = time.Hour
	}
	periodEnd, _ := m.agent.instant(cancelAt, m.agent.Implied["current_period_end"])
	want, got := m.human.ending(human, periodEnd, took), m.agent.ending(agent, periodEnd, c.run)
	if got.when == notSaid {
		got.when = endsNow
	}
	// A date near enough could be the period's end, if that is not known.
	mayEndPeriod := func(e ending) bool {
		return e.when == endsWithPeriod || e.when == endsOnDate && periodEnd.IsZero() && e.date.After(c.at) && e.date.Sub(c.at) <= longestMonth
	}
	switch {
	case want.when == endsOnDate && got.when == endsOnDate:
		if sameValue(human[cancelAt], agent[cancelAt]) || !want.date.IsZero() && m.sameTime(cancelAt, want.date, got.date) {
			return nil
		}
	case want.when == got.when:
		return nil
	case want.when == notSaid && got.when != endsOnDate, mayEndPeriod(want) && mayEndPeriod(got):
		m.leave(unknownEnding, atPeriodEnd)
		return nil
	}
	field := atPeriodEnd
	if human[cancelAt] != nil || agent[cancelAt] != nil {
		field = cancelAt
	}
	return []difference{{code: WrongValue, field: field, human: human[field], agent: agent[field], further: human[field] == nil}}
}
