package view

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
)

// listed is how many ids, or values of pass^k, a line names.
const listed = 8

func figures(s differ.Summary, cases []Case) []Fact {
	all := []Fact{
		{"Verdicts", verdictCounts(s)},
		{"Doubtful", doubtful(s, cases)},
		{"Human moved money", agreement(s.ByHuman[differ.MovedMoney], differ.MovedMoney)},
		{"Human acted otherwise", agreement(s.ByHuman[differ.DidOther], differ.DidOther)},
		{"Human declined", agreement(s.ByHuman[differ.DidNothing], differ.DidNothing)},
		{"Overpaid", s.Overpaid.String()},
		{"Underpaid", s.Underpaid.String()},
		{"Tokens", tokens(s)},
		{"pass^k", passK(s.PassK)},
		{"Flaky", flaky(cases)},
	}
	return slices.DeleteFunc(all, func(f Fact) bool { return f.Value == "" })
}

func verdictCounts(s differ.Summary) string {
	var counts []string
	for _, verdict := range []differ.Verdict{differ.Match, differ.Differs, differ.Escalated, differ.Error, differ.Invalid} {
		if n := s.Verdicts[verdict]; n > 0 || verdict == differ.Match {
			counts = append(counts, Sprintf("%d %s", n, verdict))
		}
	}
	total := Count(s.Cases, "case")
	if s.Trials > s.Cases {
		total = Count(s.Trials, "trial") + " of " + total
	}
	return strings.Join(counts, ", ") + " (" + total + ")"
}

func doubtful(s differ.Summary, cases []Case) string {
	var ids []string
	for _, c := range cases {
		if c.Doubtful {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return Count(s.Doubtful, unitOf(s)) + ", left out of the figures below: " + List(ids)
}

// agreement also says how often the agent acted where the human declined, or the reverse.
func agreement(a differ.Agreement, human differ.Conduct) string {
	if a.Trials == 0 {
		return ""
	}
	text := Sprintf("%d of %d matched", a.Matches, a.Trials)
	idle, paid := a.AgentDid[differ.DidNothing], a.AgentDid[differ.MovedMoney]
	if human == differ.DidNothing && idle < a.Trials {
		text += Sprintf("; the agent acted in %d", a.Trials-idle)
	}
	if human != differ.DidNothing && idle > 0 {
		text += Sprintf("; the agent did nothing in %d", idle)
	}
	if human != differ.MovedMoney && paid > 0 {
		text += Sprintf("; it moved money in %d", paid)
	}
	return strings.Replace(text, "matched; it", "matched; the agent", 1)
}

func passK(chances []float64) string {
	if len(chances) < 2 {
		return ""
	}
	var shown []string
	for i, chance := range chances {
		if i < listed-1 || i == len(chances)-1 {
			shown = append(shown, Sprintf("%.3f (k=%d)", chance, i+1))
		}
	}
	return strings.Join(shown, ", ")
}

func flaky(cases []Case) string {
	var ids []string
	for _, c := range cases {
		if c.Flaky() {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return Count(len(ids), "case") + ": " + List(ids)
}

// List names the first few ids, and counts the rest.
func List(ids []string) string {
	if len(ids) <= listed {
		return strings.Join(ids, ", ")
	}
	return Sprintf("%s and %d more", strings.Join(ids[:listed], ", "), len(ids)-listed)
}
