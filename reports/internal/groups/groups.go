// Package groups folds the cases that differ in the same way into one row, so
// that a reviewer reads each sort of difference once.
package groups

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	units "github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Group is the cases that share a verdict and a shape: the set of their
// critical and major findings, by code, kind and field.
type Group struct {
	// Key is the same for the same shape in any run.
	Key string
	// Title is a plain sentence about the worst finding. It holds no message text or address.
	Title string
	// Also says the rest of the shape, in the same way.
	Also []string
	// Severity is that of the worst finding, and a note for an escalation.
	Severity differ.Severity
	Verdict  differ.Verdict
	// Cases holds each id once, in order. A case whose trials disagree is in several groups.
	Cases []string
	// Doubtful holds those of the cases that are here only by trials with doubts.
	Doubtful []string
	// Money is what is at stake: per case and currency, the most that a trial over- or underpaid.
	Money recorder.Amounts
}

// String gives "Refunded a different customer: 2 cases, EUR 94.00".
func (g Group) String() string {
	line := fmt.Sprintf("%s: %d cases", g.Title, len(g.Cases))
	if len(g.Cases) == 1 {
		line = g.Title + ": 1 case"
	}
	if len(g.Doubtful) > 0 {
		line += fmt.Sprintf(" (%d doubtful)", len(g.Doubtful))
	}
	if len(g.Money) > 0 {
		line += ", " + g.Money.String()
	}
	return line
}

// A Collector sorts results into groups. The zero value is ready for use, and
// the order of the results does not matter.
type Collector struct {
	byKey map[string]*members
}

type members struct {
	shape  shape
	stakes map[string]recorder.Amounts // by case
	// sure holds the cases that have a trial with no doubt.
	sure map[string]bool
}

// Add files a result under its shape. A match belongs to no group.
func (c *Collector) Add(result differ.Result) {
	if result.Verdict == differ.Match {
		return
	}
	if c.byKey == nil {
		c.byKey = map[string]*members{}
	}
	shape := shapeOf(result)
	key := shape.key()
	if c.byKey[key] == nil {
		c.byKey[key] = &members{shape: shape, stakes: map[string]recorder.Amounts{}, sure: map[string]bool{}}
	}
	if !result.Doubtful() {
		c.byKey[key].sure[result.Case] = true
	}
	stakes := c.byKey[key].stakes
	stakes[result.Case] = largest(stakes[result.Case], Stake(result))
}

// Groups returns the groups, worst first.
func (c *Collector) Groups() []Group {
	sorted := slices.SortedFunc(maps.Values(c.byKey), func(a, b *members) int {
		return cmp.Or(
			a.shape.compare(b.shape),
			cmp.Compare(len(b.stakes), len(a.stakes)),
			cmp.Compare(a.shape.key(), b.shape.key()),
		)
	})
	var groups []Group
	for _, m := range sorted {
		groups = append(groups, m.group())
	}
	tellApart(groups)
	return groups
}

func (m *members) group() Group {
	sentences := m.shape.sentences()
	group := Group{
		Key:      m.shape.key(),
		Title:    sentences[0],
		Also:     sentences[1:],
		Severity: m.shape.worst().severity,
		Verdict:  m.shape.verdict,
		Cases:    slices.SortedFunc(maps.Keys(m.stakes), CompareIDs),
		Money:    recorder.Amounts{},
	}
	for _, id := range group.Cases {
		if !m.sure[id] {
			group.Doubtful = append(group.Doubtful, id)
		}
	}
	for _, stake := range m.stakes {
		for currency, amount := range stake {
			group.Money[currency] = units.Add(group.Money[currency], amount)
		}
	}
	return group
}

// Key is the key of the group that a result belongs to, and empty for a match.
func Key(result differ.Result) string {
	if result.Verdict == differ.Match {
		return ""
	}
	return shapeOf(result).key()
}

// Stake is the money that one result puts in doubt. A refund to the wrong
// customer is both overpaid and underpaid, and counts once.
func Stake(result differ.Result) recorder.Amounts {
	return largest(result.Overpaid, result.Underpaid)
}

func largest(sums ...recorder.Amounts) recorder.Amounts {
	most := recorder.Amounts{}
	for _, sum := range sums {
		for currency, amount := range sum {
			if amount > most[currency] {
				most[currency] = amount
			}
		}
	}
	return most
}

// CompareIDs is the order of cases within a group. It puts 99 before 100.
func CompareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Sentences says what is wrong with one result, worst first, as a group's title would. A match has none.
func Sentences(result differ.Result) []string {
	if result.Verdict == differ.Match {
		return nil
	}
	return shapeOf(result).sentences()
}
