package view

import (
	"math"
	"strconv"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// proofOf says what the sample can prove.
func proofOf(cases []launch.Case) (lines []string) {
	p := launch.Prove(cases)
	if p.Cases == 0 {
		return nil
	}
	bound := Sprintf("%d critical in %s: ", p.Critical, Count(p.Cases, "case"))
	if p.Critical == p.Cases {
		return []string{bound + "the true share may be as high as all."}
	}
	bound += "fewer than " + perHundred(p.Bound) + " in 100, with 95% confidence."
	if out := len(cases) - p.Cases; out > 0 {
		bound += Sprintf(" That leaves out %s with a doubt, an error or no valid replay.", Count(out, "case"))
	}
	lines = append(lines, bound)
	if amounts := safeAmounts(p); amounts != "" {
		lines = append(lines, amounts)
	}
	if matched, acted := matchesWhereActed(cases); acted > 0 {
		lines = append(lines, Sprintf("The human did something in %s, and the agent did the same in %d.", Count(acted, "case"), matched))
	}
	return lines
}

// perHundred rounds up, so that it never claims more than was shown.
func perHundred(share float64) string {
	scale := 10.0
	if share < 0.01 {
		scale = 100
	}
	return strconv.FormatFloat(math.Ceil(share*100*scale)/scale, 'f', -1, 64)
}

func safeAmounts(p launch.Proof) string {
	var text string
	switch {
	case len(p.Below) > 0 && len(p.UpTo) > 0:
		text = Sprintf("No case was critical below %s. In other currencies none was, up to the most seen: %s.", p.Below, p.UpTo)
	case len(p.Below) > 0:
		text = Sprintf("No case was critical below %s.", p.Below)
	case len(p.UpTo) > 0:
		text = Sprintf("No case was critical, up to the most seen: %s.", p.UpTo)
	case p.Critical > 0:
		return "No amount is safe: a case with no known amount was critical."
	default:
		return ""
	}
	return text + Sprintf(" That covers %d%% of the cases, counting those with no payment. A person could approve larger sums.", 100*p.Covered/p.Cases)
}

func matchesWhereActed(cases []launch.Case) (matched, acted int) {
	for _, c := range cases {
		if c.HumanActed && !c.Doubtful && c.Verdicts[differ.Invalid] == 0 {
			acted++
			if c.Verdicts[differ.Match] == c.Trials {
				matched++
			}
		}
	}
	return matched, acted
}

// caseCounts counts cases as the list shows them: as a match if every trial is, and else under each other verdict that a trial has.
func caseCounts(cases []launch.Case) map[differ.Verdict]int {
	counts := map[differ.Verdict]int{}
	for _, c := range cases {
		for verdict, trials := range c.Verdicts {
			if verdict != differ.Match || trials == c.Trials {
				counts[verdict]++
			}
		}
	}
	return counts
}

// repeatability is empty unless cases were repeated.
func repeatability(chances []float64) string {
	if len(chances) < 2 {
		return ""
	}
	percent := func(chance float64) float64 { return math.Floor(chance*1000+1e-9) / 10 }
	return Sprintf("One trial of a case matches %.1f%% of the time, and all of %d trials %.1f%%",
		percent(chances[0]), len(chances), percent(chances[len(chances)-1]))
}
