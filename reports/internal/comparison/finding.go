package comparison

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// A Finding is one that either run has.
type Finding struct {
	Code     recorder.Code   `json:"code"`
	Severity differ.Severity `json:"severity"`
	// Title names its sort, as the title of a group does. Message has its values, and may quote customer data.
	Title   string `json:"title"`
	Message string `json:"-"`
	// Before and After count the trials that have it.
	Before int `json:"before"`
	After  int `json:"after"`

	linesBefore, linesAfter []int
	sort                    *sortCount
	// exempt says that the run which has it did not judge its kind. An agent's own bookkeeping is no bug that could be fixed.
	exempt bool
}

// A sortCount is about all findings of a case that differ only in their values.
type sortCount struct {
	// before and after count the trials that have any.
	before, after int
	// mostBefore and mostAfter are the most that one trial has.
	mostBefore, mostAfter int
	// variedBefore says that one of them came in some of the earlier trials, and not in all.
	variedBefore bool
}

func (f Finding) gained() bool { return f.Severity != differ.Note && f.Before == 0 }

func sortOf(f differ.Finding) string {
	return fmt.Sprintf("%q", []string{string(f.Severity), string(f.Code), f.Kind, f.Field})
}

// An identity is equal for two findings that count as the same. The finding is the nth of its sort in its trial.
type identity func(f differ.Finding, nth int) string

// identity is as narrow as both sides allow.
func (c *Case) identity() identity {
	switch {
	case c.Obstacle == HumanChanged: // a fingerprint holds the person's values
		return func(f differ.Finding, nth int) string { return fmt.Sprint(sortOf(f), nth) }
	case c.Before.firstRelease() || c.After.firstRelease():
		return func(f differ.Finding, _ int) string { return cmp.Or(f.Former, f.Fingerprint) }
	}
	return func(f differ.Finding, _ int) string { return f.Fingerprint }
}

// findingsOf counts the trials of each finding, and puts the worst first.
func findingsOf(before, after []trial, same identity) []Finding {
	book := findingBook{same: same, places: map[string]int{}, sorts: map[string]*sortCount{}}
	for _, t := range before {
		for sort, n := range book.add(t, func(f *Finding) *[]int { return &f.linesBefore }) {
			sort.before, sort.mostBefore = sort.before+1, max(sort.mostBefore, n)
		}
	}
	for _, t := range after {
		for sort, n := range book.add(t, func(f *Finding) *[]int { return &f.linesAfter }) {
			sort.after, sort.mostAfter = sort.after+1, max(sort.mostAfter, n)
		}
	}
	for i := range book.findings {
		f := &book.findings[i]
		f.Before, f.After = len(f.linesBefore), len(f.linesAfter)
		f.sort.variedBefore = f.sort.variedBefore || f.Before > 0 && f.Before < len(before)
	}
	// The severities' names sort worst first. Within one, each trial's own order stays.
	slices.SortStableFunc(book.findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return book.findings
}

type findingBook struct {
	same     identity
	findings []Finding
	places   map[string]int // by identity
	sorts    map[string]*sortCount
}

// add notes a trial in the list of each of its findings, and says how many of each sort it has.
func (b *findingBook) add(t trial, list func(*Finding) *[]int) map[*sortCount]int {
	counts := map[*sortCount]int{}
	for _, f := range t.findings {
		sort := cmp.Or(b.sorts[sortOf(f)], &sortCount{})
		b.sorts[sortOf(f)] = sort
		counts[sort]++
		id := b.same(f, counts[sort])
		if _, known := b.places[id]; !known {
			b.places[id] = len(b.findings)
			b.findings = append(b.findings, Finding{
				Code: f.Code, Severity: f.Severity, Title: titleOf(f), Message: f.Message, sort: sort, exempt: slices.Contains(t.exempt, f.Kind),
			})
		}
		if lines := list(&b.findings[b.places[id]]); !slices.Contains(*lines, t.line) {
			*lines = append(*lines, t.line)
		}
	}
	return counts
}

func titleOf(f differ.Finding) string {
	switch f.Code {
	case handOff.Code:
		return groups.Sentences(differ.Result{Verdict: differ.Escalated})[0]
	case differ.Refused:
		return "Tried something that was refused"
	case differ.Reverted:
		return "Changed a row, and changed it back"
	}
	f.Severity = differ.Major // a note would get no title
	return groups.Sentences(differ.Result{Verdict: differ.Differs, Findings: []differ.Finding{f}})[0]
}
