package comparison

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	units "github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Summary counts cases.
type Summary struct {
	Same      int `json:"same"`
	Fixed     int `json:"fixed"`
	Regressed int `json:"regressed"`
	Changed   int `json:"changed"`
	Added     int `json:"added"`
	Removed   int `json:"removed"`
	// Noise and Obstructed count the cases that have [Case.Noise] and a [Case.Obstacle]. They are among those above.
	Noise      int `json:"noise"`
	Obstructed int `json:"obstructed"`
	// Compared counts the cases that both runs have, with no obstacle. Before and After cover only those.
	Compared int     `json:"compared"`
	Before   Figures `json:"before"`
	After    Figures `json:"after"`
	Drift    Drift   `json:"drift,omitzero"`
}

// Shared counts the cases that both runs have.
func (s Summary) Shared() int { return s.Compared + s.Obstructed }

// Figures count each case once, however many trials it has.
type Figures struct {
	// Matching counts the cases in which every trial matches. The next two count those in which any trial is so.
	Matching  int `json:"matching"`
	Critical  int `json:"critical"`
	HandedOff int `json:"handed_off"`
	// Overpaid and Underpaid leave out the cases that are doubtful in either run.
	Overpaid  recorder.Amounts `json:"overpaid"`
	Underpaid recorder.Amounts `json:"underpaid"`
	// Tokens is the mean of the cases, and Millis their median.
	Tokens float64 `json:"tokens"`
	Millis float64 `json:"ms"`
}

func summarize(cases []Case) (s Summary) {
	counts := map[Change]*int{Same: &s.Same, Fixed: &s.Fixed, Regressed: &s.Regressed, Changed: &s.Changed, Added: &s.Added, Removed: &s.Removed}
	var compared []Case
	for _, c := range cases {
		*counts[c.Change]++
		if c.Noise {
			s.Noise++
		}
		if c.Obstacle != "" {
			s.Obstructed++
		} else if c.Before != nil && c.After != nil {
			compared = append(compared, c)
		}
	}
	s.Compared, s.Drift = len(compared), driftOf(compared)
	s.Before = figuresOf(compared, func(c Case) *Side { return c.Before })
	s.After = figuresOf(compared, func(c Case) *Side { return c.After })
	return s
}

// Doubtful reports whether either side rests on a past that is unsure.
func (c *Case) Doubtful() bool {
	return c.Before != nil && c.Before.Doubtful || c.After != nil && c.After.Doubtful
}

func figuresOf(cases []Case, pick func(Case) *Side) Figures {
	f := Figures{Overpaid: recorder.Amounts{}, Underpaid: recorder.Amounts{}}
	var times []float64
	for _, c := range cases {
		side := pick(c)
		if side.Verdicts[differ.Match] == side.Trials {
			f.Matching++
		}
		if side.Critical() {
			f.Critical++
		}
		if side.HandedOff() {
			f.HandedOff++
		}
		if !c.Doubtful() {
			addTo(f.Overpaid, side.Overpaid)
			addTo(f.Underpaid, side.Underpaid)
		}
		f.Tokens += side.Tokens
		times = append(times, side.Millis)
	}
	if n := len(cases); n > 0 {
		slices.Sort(times)
		f.Tokens, f.Millis = f.Tokens/float64(n), (times[(n-1)/2]+times[n/2])/2
	}
	return f
}

func addTo(total, more recorder.Amounts) {
	for currency, minor := range more {
		total[currency] = units.Add(total[currency], minor)
	}
}
