package launch

import (
	"cmp"
	"math"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

const confidence = 0.95

// A Proof is what a sample of cases shows. It counts cases and not trials, which are not independent,
// and no decision changes it. Doubtful cases are left out, as are those that were never judged to their end.
type Proof struct {
	Cases, Critical int
	// Bound is the share of critical cases that the true share lies below, with 95% confidence.
	Bound float64
	// Below is, for each currency that had a critical case, the amount below which none was. UpTo is the most seen in each other currency.
	// Both are empty if a critical case had no amount.
	Below, UpTo recorder.Amounts
	// Covered counts the cases within those amounts, among them those that moved no money.
	Covered int
}

// Prove says what the cases show.
func Prove(cases []Case) Proof {
	var sample []Case
	p, unpriced := Proof{Below: recorder.Amounts{}, UpTo: recorder.Amounts{}}, false
	for _, c := range cases {
		if len(c.Critical) == 0 && (c.Doubtful || c.Verdicts[differ.Invalid]+c.Verdicts[differ.Error] > 0) {
			continue
		}
		sample = append(sample, c)
		if len(c.Critical) > 0 {
			p.Critical++
			unpriced = unpriced || len(c.least) == 0
			for currency, sum := range c.least {
				p.Below[currency] = min(cmp.Or(p.Below[currency], sum), sum)
			}
		}
	}
	p.Cases, p.Bound = len(sample), upperBound(p.Critical, len(sample))
	if unpriced {
		clear(p.Below)
		return p
	}
	for _, c := range sample {
		p.cover(c)
	}
	return p
}

func (p *Proof) cover(c Case) {
	within := true
	for currency, sum := range c.most {
		if limit, limited := p.Below[currency]; limited {
			within = within && sum < limit
		} else {
			p.UpTo[currency] = max(p.UpTo[currency], sum)
		}
	}
	if within {
		p.Covered++
	}
}

// upperBound is the one-sided Clopper-Pearson limit: the rate at which k or fewer in n have a chance of just 5%.
func upperBound(k, n int) float64 {
	if k >= n {
		return 1
	}
	low, high := 0.0, 1.0
	for range 50 {
		if rate := (low + high) / 2; chanceOfAtMost(k, n, rate) > 1-confidence {
			low = rate
		} else {
			high = rate
		}
	}
	return high
}

func chanceOfAtMost(k, n int, rate float64) (chance float64) {
	logTerm := float64(n) * math.Log1p(-rate) // in logarithms, as the first terms of a large sample are too small for a float
	for i := range k + 1 {
		chance += math.Exp(logTerm)
		logTerm += math.Log(float64(n-i) / float64(i+1) * rate / (1 - rate))
	}
	return chance
}
