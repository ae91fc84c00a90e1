package view

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// A Digest is a run without the details of its trials. It is all that the
// terminal's summary, Markdown and JUnit need.
type Digest struct {
	Overview
	// Figures are the run's counts and sums, as text.
	Figures []Fact
	// Groups come worst first.
	Groups []Group
	// Cases are in the order of their ids, and include those that lack a result.
	Cases []Case
	// Complete says whether every trial of every case was replayed.
	Complete bool
	// Gate is nil until the run has been gated.
	Gate *Gate
	// Drills is nil until the run has been drilled.
	Drills *Drills
	// Checklist is nil until the run has been audited.
	Checklist *Checklist
	// Command gives the command that shows a case.
	Command func(id string) string
}

// A Group is the cases that differ in the same way.
type Group struct {
	groups.Group
	// Example is the first case's finding that the title is about. It may quote customer data.
	Example string
}

// Label is one word for how bad the group is.
func (g Group) Label() string {
	if g.Verdict == differ.Differs || g.Severity == differ.Critical {
		return string(g.Severity)
	}
	return string(g.Verdict)
}

// A Case sums up the trials of one case.
type Case struct {
	ID       string
	Trials   int
	Verdicts map[differ.Verdict]int
	Millis   float64
	// Doubtful is set if any trial is.
	Doubtful bool
	// Differences say what was found in any trial, without the values.
	Differences []string
}

func (c *Case) add(result differ.Result) {
	c.Trials++
	c.Verdicts[result.Verdict]++
	c.Doubtful = c.Doubtful || result.Doubtful()
	c.Millis += result.Millis
	for _, sentence := range groups.Sentences(result) {
		if !slices.Contains(c.Differences, sentence) {
			c.Differences = append(c.Differences, sentence)
		}
	}
}

// DigestOf reads the results once. The folder is where they are stored.
func DigestOf(d Data, folder string) (Digest, error) {
	var collector groups.Collector
	cases, quotes := caseSet{}, examples{}
	for _, id := range d.Manifest.Cases {
		cases.get(id)
	}
	summed, err := launch.Cases(d.Launch.Rules, func(yield func(differ.Result, error) bool) {
		for result, err := range d.Results {
			if !yield(result, err) || err != nil {
				return
			}
			collector.Add(result)
			cases.get(result.Case).add(result)
			quotes.add(result)
		}
	})
	if err != nil {
		return Digest{}, err
	}
	found := collector.Groups()
	digest := Digest{Overview: OverviewOf(d, summed, found), Complete: d.Complete, Command: ShowCommand(d.Manifest, folder)}
	digest.Drills, digest.Checklist = SafeguardsOf(d, folder)
	for _, group := range found {
		digest.Groups = append(digest.Groups, Group{group, quotes[group.Key].message})
	}
	for _, id := range slices.SortedFunc(maps.Keys(cases), groups.CompareIDs) {
		digest.Cases = append(digest.Cases, *cases[id])
	}
	digest.Figures = figures(d.Summary, digest)
	return digest, nil
}

type caseSet map[string]*Case

func (s caseSet) get(id string) *Case {
	if s[id] == nil {
		s[id] = &Case{ID: id, Verdicts: map[differ.Verdict]int{}}
	}
	return s[id]
}

// examples holds a finding of each group's first case, by the group's key.
type examples map[string]quote

type quote struct{ id, message string }

func (e examples) add(result differ.Result) {
	finding, found := groups.Headline(result)
	if !found {
		return
	}
	key := groups.Key(result)
	if kept, ok := e[key]; !ok || groups.CompareIDs(result.Case, kept.id) < 0 {
		e[key] = quote{result.Case, finding.Message}
	}
}

// SafeguardsOf describes the drills and the checklist. Each is nil if it was never run.
func SafeguardsOf(d Data, folder string) (drills *Drills, list *Checklist) {
	if len(d.Launch.Drills) > 0 {
		drills = new(DrillsOf(d.Launch.Drills, d.Launch.Drills, d.Manifest, folder))
	}
	if d.Launch.AuditStale {
		list = new(staleChecklist(d.Launch.Checks))
	} else if len(d.Launch.Checks) > 0 {
		list = new(ChecklistOf(d.Launch.Checks))
	}
	return drills, list
}

// Notes are those of one level on how far to trust the run. Their details may quote customer data.
func (d Digest) Notes(level TrustLevel) []TrustNote {
	return slices.DeleteFunc(slices.Clone(d.Trust), func(note TrustNote) bool { return note.Level != level })
}
