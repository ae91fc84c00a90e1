package comparison

import (
	"math"

	"github.com/replaydiff/replaydiff/differ"
)

// A Drift looks at all repeated cases at once. Among many flaky cases a few regress by luck,
// and a fault that is spread thinly over many is noise in each.
type Drift struct {
	// Worse and Better count the cases with more, and with fewer, trials that have a critical or major finding.
	Worse  int `json:"worse"`
	Better int `json:"better"`
	// BeyondChance says that the sign test gives so uneven a split at most 5%, two-sided.
	BeyondChance bool `json:"beyond_chance"`
}

// driftOf leaves out a case with unequal numbers of trials, since the side with more would lose more often.
func driftOf(cases []Case) (d Drift) {
	for _, c := range cases {
		if c.Before.Trials == 1 || c.Before.Trials != c.After.Trials {
			continue
		}
		if before, after := c.Before.faults(), c.After.faults(); after > before {
			d.Worse++
		} else if after < before {
			d.Better++
		}
	}
	d.BeyondChance = signTest(d.Worse, d.Better) <= significance
	return d
}

func (s *Side) faults() int { return s.Verdicts[differ.Differs] + s.Verdicts[differ.Error] }

// signTest is the chance that a fair coin splits at least so unevenly.
func signTest(heads, tails int) (p float64) {
	n := heads + tails
	for k := range min(heads, tails) + 1 {
		p += 2 * math.Exp(logChoose(n, k)-float64(n)*math.Ln2)
	}
	return min(p, 1)
}
