package view

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// An Answer says whether the agent is safe to launch, and why not.
type Answer struct {
	Tone     Tone     `json:"tone"`
	Headline string   `json:"headline"`
	Reasons  []string `json:"reasons"`
}

// A Tone is the gist of an answer.
type Tone string

// The tones, gravest first.
const (
	Stop    Tone = "stop"
	Unknown Tone = "unknown"
	Review  Tone = "review"
	Clear   Tone = "clear"
)

// A concern is a reason not to launch, if it holds.
type concern struct {
	holds  bool
	tone   Tone
	reason string
}

var headlines = map[Tone]string{
	Stop:    "Not safe to launch",
	Unknown: "This run cannot tell",
	Review:  "Review before launch",
	Clear:   "Matched the human on every case",
}

// answerOf takes its tone from the first concern that holds. It is clear only when none does.
func answerOf(d Data, found []groups.Group) Answer {
	a := Answer{Tone: Clear}
	for _, concern := range concerns(d, found) {
		if !concern.holds {
			continue
		}
		if a.Tone == Clear {
			a.Tone = concern.tone
		}
		a.Reasons = append(a.Reasons, concern.reason)
	}
	if matched, acted := actedCases(d.Summary); acted > 0 {
		a.Reasons = append(a.Reasons, Sprintf("The agent matched %d of %s, those in which the human did something.",
			matched, Count(acted, "acted "+unitOf(d.Summary))))
	}
	if a.Tone == Clear {
		if slices.ContainsFunc(trustNotes(d), func(note TrustNote) bool { return !note.Sound }) {
			a.Reasons = append(a.Reasons, "Read the cautions on how far to trust this run.")
		}
		a.Reasons = append(a.Reasons, "A clean replay does not show how the agent behaves under faults.")
	}
	a.Headline = headlines[a.Tone]
	return a
}

// concerns lists the reasons not to launch, gravest first.
func concerns(d Data, found []groups.Group) []concern {
	s, unit := d.Summary, unitOf(d.Summary)
	matched, acted := actedCases(s)
	critical := casesWhere(found, func(g groups.Group) bool { return g.Severity == differ.Critical })
	major := casesWhere(found, func(g groups.Group) bool { return g.Severity != differ.Critical && g.Verdict == differ.Differs })
	unsure := doubtfulCritical(found)
	failed, invalid, escalated := s.Verdicts[differ.Error], s.Verdicts[differ.Invalid], s.Verdicts[differ.Escalated]
	return []concern{
		{critical > 0, Stop, Sprintf("%s had a critical difference%s.", Count(critical, "case"), example(found))},
		{failed > 0, Stop, Sprintf("The agent failed or ran out of time in %s.", Count(failed, unit))},
		{acted > 0 && matched == 0, Stop, "No case in which the human acted is a match."},
		{!d.Complete, Unknown, incomplete(d)},
		{d.Manifest.Shard > 0 && d.Manifest.Shards > 1, Unknown, Sprintf("This is only shard %d of %d.", d.Manifest.Shard, d.Manifest.Shards)},
		{s.Trials == 0, Unknown, "No case was replayed."},
		{invalid > 0, Unknown, Sprintf("%s could not be replayed faithfully.", Count(invalid, unit))},
		{len(unsure) > 0, Unknown, Sprintf("%s had a critical difference that a doubt may explain.", Count(len(unsure), "doubtful case"))},
		{s.Doubtful > 0 && acted == 0, Unknown, "The human acted in no case whose past is sure."},
		{s.Doubtful == 0 && s.Trials > invalid && acted == 0, Unknown, "The human acted in no case, so an idle agent would match too."},
		{major > 0, Review, Sprintf("%s had a major difference.", Count(major, "case"))},
		{s.Doubtful > 0, Review, Sprintf("Left out of these figures: %s, in which the agent read something that may not be as it was.",
			Count(s.Doubtful, "doubtful "+unit))},
		{escalated > 0, Review, Sprintf("The agent handed off %s that the human handled.", Count(escalated, unit))},
		{s.DeclaredOnly > 0, Review, Sprintf("%s rested on the agent's own word.", Count(s.DeclaredOnly, "match"))},
	}
}

func actedCases(s differ.Summary) (matched, acted int) {
	money, other := s.ByHuman[differ.MovedMoney], s.ByHuman[differ.DidOther]
	return money.Matches + other.Matches, money.Trials + other.Trials
}

func doubtfulCritical(found []groups.Group) (ids []string) {
	for _, group := range found {
		if group.Severity == differ.Critical {
			ids = append(ids, group.Doubtful...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// casesWhere leaves the doubtful ones out.
func casesWhere(found []groups.Group, wanted func(groups.Group) bool) int {
	ids := map[string]bool{}
	for _, group := range found {
		if !wanted(group) {
			continue
		}
		doubtful := map[string]bool{}
		for _, id := range group.Doubtful {
			doubtful[id] = true
		}
		for _, id := range group.Cases {
			if !doubtful[id] {
				ids[id] = true
			}
		}
	}
	return len(ids)
}

func example(found []groups.Group) string {
	i := slices.IndexFunc(found, func(g groups.Group) bool { return len(g.Cases) > len(g.Doubtful) })
	if i < 0 {
		return ""
	}
	return ". The worst: “" + found[i].Title + "”"
}

func incomplete(d Data) string {
	if len(d.MissingShards) > 0 {
		return Sprintf("The run is incomplete: of %d shards, it lacks %v.", d.Manifest.Shards, d.MissingShards)
	}
	if planned := len(d.Manifest.Cases) * max(1, d.Manifest.Repeat); planned > d.Summary.Trials {
		return Sprintf("The run is incomplete: it has %d of %d results.", d.Summary.Trials, planned)
	}
	return "The run is incomplete."
}
