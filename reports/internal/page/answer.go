package page

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// An answer says whether the agent is safe to launch, and why not.
type answer struct {
	Tone     tone     `json:"tone"`
	Headline string   `json:"headline"`
	Reasons  []string `json:"reasons"`
}

type tone string

const (
	toneStop    tone = "stop"
	toneUnknown tone = "unknown"
	toneReview  tone = "review"
	toneClear   tone = "clear"
)

// A doubt is a reason not to launch, if it holds.
type doubt struct {
	holds  bool
	tone   tone
	reason string
}

var headlines = map[tone]string{
	toneStop:    "Not safe to launch",
	toneUnknown: "This run cannot tell",
	toneReview:  "Review before launch",
	toneClear:   "Matched the human on every case",
}

// answerOf takes its tone from the first doubt that holds. It is clear only when none does.
func answerOf(d Data, found []groups.Group) answer {
	a := answer{Tone: toneClear}
	for _, doubt := range doubts(d, found) {
		if !doubt.holds {
			continue
		}
		if a.Tone == toneClear {
			a.Tone = doubt.tone
		}
		a.Reasons = append(a.Reasons, doubt.reason)
	}
	if matched, acted := actedCases(d.Summary); acted > 0 {
		a.Reasons = append(a.Reasons, sprintf("The agent matched %d of %s, those in which the human did something.",
			matched, count(acted, "acted "+unitOf(d.Summary))))
	}
	if a.Tone == toneClear {
		if slices.ContainsFunc(trustNotes(d), func(note trustNote) bool { return !note.Sound }) {
			a.Reasons = append(a.Reasons, "Read the cautions on how far to trust this run.")
		}
		a.Reasons = append(a.Reasons, "A clean replay does not show how the agent behaves under faults.")
	}
	a.Headline = headlines[a.Tone]
	return a
}

// doubts lists the reasons not to launch, gravest first.
func doubts(d Data, found []groups.Group) []doubt {
	s, unit := d.Summary, unitOf(d.Summary)
	matched, acted := actedCases(s)
	critical := casesWhere(found, func(g groups.Group) bool { return g.Severity == differ.Critical })
	major := casesWhere(found, func(g groups.Group) bool { return g.Severity != differ.Critical && g.Verdict == differ.Differs })
	failed, invalid, escalated := s.Verdicts[differ.Error], s.Verdicts[differ.Invalid], s.Verdicts[differ.Escalated]
	return []doubt{
		{critical > 0, toneStop, sprintf("%s had a critical difference%s.", count(critical, "case"), example(found))},
		{failed > 0, toneStop, sprintf("The agent failed or ran out of time in %s.", count(failed, unit))},
		{acted > 0 && matched == 0, toneStop, "No case in which the human acted is a match."},
		{!d.Complete, toneUnknown, incomplete(d)},
		{s.Trials == 0, toneUnknown, "No case was replayed."},
		{invalid > 0, toneUnknown, sprintf("%s could not be replayed faithfully.", count(invalid, unit))},
		{s.Trials > invalid && acted == 0, toneUnknown, "The human acted in no case, so an idle agent would match too."},
		{major > 0, toneReview, sprintf("%s had a major difference.", count(major, "case"))},
		{escalated > 0, toneReview, sprintf("The agent handed off %s that the human handled.", count(escalated, unit))},
		{s.DeclaredOnly > 0, toneReview, sprintf("%s rested on the agent's own word.", count(s.DeclaredOnly, "match"))},
	}
}

func actedCases(s differ.Summary) (matched, acted int) {
	money, other := s.ByHuman[differ.MovedMoney], s.ByHuman[differ.DidOther]
	return money.Matches + other.Matches, money.Trials + other.Trials
}

func casesWhere(found []groups.Group, wanted func(groups.Group) bool) int {
	ids := map[string]bool{}
	for _, group := range found {
		if !wanted(group) {
			continue
		}
		for _, id := range group.Cases {
			ids[id] = true
		}
	}
	return len(ids)
}

func example(found []groups.Group) string {
	if len(found) == 0 {
		return ""
	}
	return ". The worst: “" + found[0].Title + "”"
}

func incomplete(d Data) string {
	if planned := len(d.Manifest.Cases) * max(1, d.Manifest.Repeat); planned > d.Summary.Trials {
		return sprintf("The run is incomplete: it has %d of %d results.", d.Summary.Trials, planned)
	}
	return "The run is incomplete."
}
