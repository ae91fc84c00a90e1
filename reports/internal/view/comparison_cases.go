package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/comparison"
)

// A Section holds the cases that changed in one way.
type Section struct {
	Key, Title, Meaning string
	Tone                Tone
	// Brief marks a section that only the page lists.
	Brief  bool
	Size   int
	Topics []*Topic
}

// A Topic holds the cases of a section that share their leading finding.
type Topic struct {
	// Title holds no message text or address.
	Title    string
	Severity differ.Severity
	Cases    []*ComparedCase
}

// IDs lists the first few of the topic's cases.
func (t Topic) IDs() string {
	var ids []string
	for _, c := range t.Cases {
		ids = append(ids, c.ID)
	}
	return List(ids)
}

// A ComparedCase is one case in both runs.
type ComparedCase struct {
	ID string
	// Shown is false for a case that is only named, so that the page stays small.
	Shown         bool
	Remarks       []string
	Findings      []ComparedFinding
	Before, After *ComparedSide
	// Message, Human and the sides' conduct are filled in by [Comparison.Show].
	Message []Paragraph
	Human   Conduct
}

// A ComparedFinding says how often each run has a finding.
type ComparedFinding struct {
	Severity               differ.Severity
	Message, Before, After string
	// Tone is set if it is new in a case that regressed, or gone from one that was fixed.
	Tone Tone
}

// A ComparedSide is one run's part of a case.
type ComparedSide struct {
	Verdict differ.Verdict
	// Verdicts is the verdict in words, with counts if there are several trials.
	Verdicts string
	Facts    []Fact
	Conduct

	line, trials int
}

// shownCases is the most cases of a section that are shown in full.
const shownCases = 200

// sectionKinds stand gravest first. A case goes into the first that takes it.
var sectionKinds = []struct {
	Section
	takes func(comparison.Case) bool
}{
	{Section{Key: "regressed", Title: "Regressed", Tone: Stop, Meaning: "The agent does something wrong that it did not before, or more often."},
		func(c comparison.Case) bool { return c.Change == comparison.Regressed }},
	{Section{Key: "obstructed", Title: "Not comparable", Tone: Review, Meaning: "These say nothing sure about the agent."},
		func(c comparison.Case) bool { return c.Obstacle != "" }},
	{Section{Key: "fixed", Title: "Fixed", Tone: Clear, Meaning: "The agent no longer does this, and does nothing new that is wrong."},
		func(c comparison.Case) bool { return c.Change == comparison.Fixed }},
	{Section{Key: "noise", Title: "Noise", Tone: Review, Meaning: "The trials disagree, and chance explains the difference. More trials would tell."},
		func(c comparison.Case) bool { return c.Noise }},
	{Section{Key: "changed", Title: "Changed", Tone: Review, Meaning: "Something is different, but is neither a fix nor a regression."},
		func(c comparison.Case) bool { return c.Change == comparison.Changed }},
	{Section{Key: "added", Title: "Added", Tone: Unknown, Meaning: "Only the run after has these."},
		func(c comparison.Case) bool { return c.Change == comparison.Added }},
	{Section{Key: "removed", Title: "Removed", Tone: Unknown, Meaning: "Only the run before has these."},
		func(c comparison.Case) bool { return c.Change == comparison.Removed }},
	{Section{Key: "unfixed", Title: "Still different", Tone: Unknown, Meaning: "Both runs differ from the human in the same way."},
		func(c comparison.Case) bool { return c.After.Faulty() }},
	{Section{Key: "same", Title: "Still fine", Tone: Unknown, Brief: true, Meaning: "Neither run has a critical or major finding. Wording may differ."},
		func(comparison.Case) bool { return true }},
}

func sectionsOf(cases []comparison.Case) (sections []Section) {
	left := slices.Clone(cases)
	for _, kind := range sectionKinds {
		section := kind.Section
		left = slices.DeleteFunc(left, func(c comparison.Case) bool {
			taken := kind.takes(c)
			if taken {
				section.add(c)
			}
			return taken
		})
		if section.Size > 0 {
			section.order()
			sections = append(sections, section)
		}
	}
	return sections
}

func (s *Section) add(c comparison.Case) {
	topic := topicOf(c)
	at := slices.IndexFunc(s.Topics, func(t *Topic) bool { return t.Title == topic.Title && t.Severity == topic.Severity })
	if at < 0 {
		at, s.Topics = len(s.Topics), append(s.Topics, &topic)
	}
	s.Topics[at].Cases = append(s.Topics[at].Cases, describeCompared(c))
	s.Size++
}

// order puts the worst topics first, and shares the room among them, so that a large one hides no other.
func (s *Section) order() {
	slices.SortStableFunc(s.Topics, func(a, b *Topic) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Severity, differ.Note), cmp.Or(b.Severity, differ.Note)), cmp.Compare(len(b.Cases), len(a.Cases)))
	})
	for round, room := 0, min(shownCases, s.Size); room > 0; round++ {
		for _, t := range s.Topics {
			if round < len(t.Cases) && room > 0 {
				t.Cases[round].Shown = true
				room--
			}
		}
	}
}

func topicOf(c comparison.Case) Topic {
	switch {
	case c.Obstacle == comparison.Invalid:
		return Topic{Title: "A run could not replay the case faithfully"}
	case c.Obstacle == comparison.HumanChanged && c.Change != comparison.Regressed:
		return Topic{Title: "The runs disagree on what the human did"}
	case len(c.Findings) == 0:
		return Topic{Title: "Did what the human did"}
	}
	f := c.Findings[0]
	if c.Change == comparison.Changed && f.After == 0 {
		return Topic{Title: "Only before: " + f.Title, Severity: f.Severity}
	}
	if c.Change == comparison.Changed && f.Before == 0 {
		return Topic{Title: "Only after: " + f.Title, Severity: f.Severity}
	}
	return Topic{Title: f.Title, Severity: f.Severity}
}

func describeCompared(c comparison.Case) *ComparedCase {
	d := &ComparedCase{ID: c.ID, Remarks: remarksOn(c), Before: describeSide(c.Before), After: describeSide(c.After)}
	for _, f := range c.Findings {
		finding := ComparedFinding{Severity: f.Severity, Message: f.Message, Before: howOften(f.Before, c.Before), After: howOften(f.After, c.After)}
		switch {
		case f.Severity == differ.Note:
		case c.Change == comparison.Regressed && f.Before == 0:
			finding.Tone = Stop
		case c.Change == comparison.Fixed && f.After == 0:
			finding.Tone = Clear
		}
		d.Findings = append(d.Findings, finding)
	}
	return d
}

func howOften(n int, side *comparison.Side) string {
	switch {
	case side == nil:
		return "not run"
	case n == 0 && side.Verdicts[differ.Invalid] > 0:
		return "not judged"
	case side.Trials > 1:
		return Sprintf("%d of %d trials", n, side.Trials)
	case n > 0:
		return "yes"
	}
	return "no"
}

func remarksOn(c comparison.Case) (remarks []string) {
	add := func(applies bool, remark string) {
		if applies {
			remarks = append(remarks, remark)
		}
	}
	add(c.Obstacle == comparison.HumanChanged, "The runs disagree on what the human did, so findings are compared without their values.")
	add(c.Change == comparison.Changed && failsAfter(c), "The agent failed, so a bug that is gone may only not have been reached.")
	add(regressedRarely(c), "Few trials show this, so the agent before may have done it too.")
	add(fixedByHandOff(c), "The agent now hands the case to a person.")
	add(c.Change == comparison.Fixed && c.After.Faulty(), "Only partly fixed: a difference remains.")
	add(c.Doubtful(), "What the agent read may not be as it was. The run's own report says why.")
	return remarks
}

func describeSide(s *comparison.Side) *ComparedSide {
	if s == nil {
		return nil
	}
	d := &ComparedSide{line: s.Shown, trials: s.Trials}
	var counts []string
	for _, verdict := range []differ.Verdict{differ.Invalid, differ.Error, differ.Differs, differ.Escalated, differ.Match} {
		if n := s.Verdicts[verdict]; n > 0 {
			d.Verdict = cmp.Or(d.Verdict, verdict)
			counts = append(counts, Sprintf("%d %s", n, verdict))
		}
	}
	d.Verdicts = string(d.Verdict)
	if s.Trials > 1 {
		d.Verdicts = strings.Join(counts, ", ")
	}
	d.Facts = slices.DeleteFunc([]Fact{
		{"Overpaid", s.Overpaid.String()}, {"Underpaid", s.Underpaid.String()}, {"Tokens", Sprintf("%.0f", s.Tokens)}, {"Time", timeTaken(s.Millis)},
	}, func(f Fact) bool { return f.Value == "" || f.Value == "0" || f.Value == timeTaken(0) })
	return d
}
