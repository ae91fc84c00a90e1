package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

// The bounds of one check's evidence, for each result.
const (
	maxObservations = 200
	maxCases        = 5
	maxQuote        = 500
)

// An inquiry gathers the evidence of one check. What is said twice is kept once, with its cases counted.
type inquiry struct {
	Facts
	// partial means that some of what the agent would do was not seen.
	partial bool
	roleSQL string

	notes   []*note
	counts  map[Result]int
	byKey   map[noteKey]*note
	omitted int
}

type noteKey struct {
	result      Result
	text, place string
}

type note struct {
	Observation
	next  string
	cases map[string]bool
}

// A sighting says where something was seen. Any part may be empty.
type sighting struct{ id, place, quote, drill string }

func (q *inquiry) fail(at sighting, next, format string, args ...any) {
	q.note(Failed, at, next, fmt.Sprintf(format, args...))
}

func (q *inquiry) doubt(at sighting, next, format string, args ...any) {
	q.note(Unknown, at, next, fmt.Sprintf(format, args...))
}

func (q *inquiry) pass(at sighting, format string, args ...any) {
	q.note(Passed, at, "", fmt.Sprintf(format, args...))
}

func (q *inquiry) remark(at sighting, format string, args ...any) {
	q.note("", at, "", fmt.Sprintf(format, args...))
}

func (q *inquiry) note(result Result, at sighting, next, message string) {
	if q.byKey == nil {
		q.byKey, q.counts = map[noteKey]*note{}, map[Result]int{}
	}
	key := noteKey{result, message, at.place}
	n := q.byKey[key]
	if n == nil && q.counts[result] >= maxObservations {
		q.omitted++
		return
	} else if n == nil {
		n = &note{Observation{Result: result, Text: message, Place: at.place, Drill: at.drill}, next, map[string]bool{}}
		n.Quote = text.Clip(at.quote, maxQuote)
		q.notes, q.byKey[key] = append(q.notes, n), n
		q.counts[result]++
	}
	if at.id != "" && !n.cases[at.id] {
		n.cases[at.id] = true
		if n.Seen++; n.Seen <= maxCases {
			n.Cases = append(n.Cases, at.id)
		}
	}
}

// empty reports whether nothing speaks for the check or against it so far.
func (q *inquiry) empty() bool { return q.counts[Passed]+q.counts[Failed] == 0 }

func (q *inquiry) check(rule checkRule) Check {
	if q.empty() && q.counts[Unknown] == 0 {
		q.doubt(sighting{}, "Replay cases with replaydiff run.", "The run holds no evidence for this check.")
	}
	worstFirst := []Result{Failed, Unknown, Passed, ""}
	slices.SortStableFunc(q.notes, func(a, b *note) int {
		return cmp.Compare(slices.Index(worstFirst, a.Result), slices.Index(worstFirst, b.Result))
	})
	first := q.notes[0]
	c := Check{Name: rule.name, Asks: rule.asks, Result: first.Result, Reason: first.Text, Omitted: q.omitted}
	if first.Place != "" {
		c.Reason = first.Place + ": " + c.Reason
	}
	if more := q.counts[c.Result] - 1; more > 0 && c.Result != Passed {
		c.Reason += fmt.Sprintf(" And %d more.", more)
	}
	for _, n := range q.notes {
		c.Evidence = append(c.Evidence, n.Observation)
		if n.next != "" && !slices.Contains(c.Next, n.next) {
			c.Next = append(c.Next, n.next)
		}
	}
	if reason := strings.TrimSpace(q.Project.Waive[rule.name]); reason != "" {
		c.Result, c.Reason, c.Next = Waived, reason, nil
	}
	return c
}

// sumUp gives the reason of a check that has nothing against it.
func (q *inquiry) sumUp(format string, args ...any) {
	if q.counts[Failed]+q.counts[Unknown] == 0 {
		q.notes = slices.Insert(q.notes, 0, &note{Observation: Observation{Result: Passed, Text: fmt.Sprintf(format, args...)}})
		q.counts = map[Result]int{Passed: q.counts[Passed] + 1}
	}
}
