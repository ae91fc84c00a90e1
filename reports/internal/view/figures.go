package view

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
)

// listed is how many ids a line names.
const listed = 8

func figures(s differ.Summary, d Digest) []Fact {
	byTrial := ""
	if s.Trials > s.Cases {
		byTrial = " (trials)"
	}
	all := []Fact{
		{"Verdicts", verdictCounts(s, d.Verdicts)},
		{"Doubtful", doubtful(d.Cases)},
		{"Human moved money" + byTrial, agreement(s.ByHuman[differ.MovedMoney], differ.MovedMoney)},
		{"Human acted otherwise" + byTrial, agreement(s.ByHuman[differ.DidOther], differ.DidOther)},
		{"Human declined" + byTrial, agreement(s.ByHuman[differ.DidNothing], differ.DidNothing)},
		{"Overpaid", s.Overpaid.String()},
		{"Underpaid", s.Underpaid.String()},
		{"Tokens", tokens(s)},
		{"Repeats", d.Repeats},
		{"Unstable", listOf(d.Unstable, " whose trials disagree")},
	}
	return slices.DeleteFunc(all, func(f Fact) bool { return f.Value == "" })
}

func verdictCounts(s differ.Summary, cases map[differ.Verdict]int) string {
	var counts []string
	for _, verdict := range []differ.Verdict{differ.Match, differ.Differs, differ.Escalated, differ.Error, differ.Invalid} {
		if n := cases[verdict]; n > 0 || verdict == differ.Match {
			counts = append(counts, Sprintf("%d %s", n, verdict))
		}
	}
	total := Count(s.Cases, "case")
	if s.Trials > s.Cases {
		total += ", from " + Count(s.Trials, "trial")
	}
	return strings.Join(counts, ", ") + " (" + total + ")"
}

func doubtful(cases []Case) string {
	var ids []string
	for _, c := range cases {
		if c.Doubtful {
			ids = append(ids, c.ID)
		}
	}
	return listOf(ids, ", left out of the figures below")
}

func listOf(ids []string, remark string) string {
	if len(ids) == 0 {
		return ""
	}
	return Count(len(ids), "case") + remark + ": " + List(ids)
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

// List names the first few ids, and counts the rest.
func List(ids []string) string {
	if len(ids) <= listed {
		return strings.Join(ids, ", ")
	}
	return Sprintf("%s and %d more", strings.Join(ids[:listed], ", "), len(ids)-listed)
}
