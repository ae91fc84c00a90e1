package comparison

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Side sums up one run's trials of a case.
type Side struct {
	Trials   int                    `json:"trials"`
	Verdicts map[differ.Verdict]int `json:"verdicts"`
	Doubtful bool                   `json:"doubtful,omitempty"`
	// Overpaid and Underpaid are those of the worst trial.
	Overpaid  recorder.Amounts `json:"overpaid,omitempty"`
	Underpaid recorder.Amounts `json:"underpaid,omitempty"`
	// Tokens and Millis are the means of the trials.
	Tokens float64 `json:"tokens,omitempty"`
	Millis float64 `json:"ms,omitempty"`
	// Shown is the trial that shows the change best, by its place among the run's results.
	Shown int `json:"-"`

	trials []trial
}

func sideOf(trials []trial) *Side {
	if len(trials) == 0 {
		return nil
	}
	s := &Side{Trials: len(trials), Verdicts: map[differ.Verdict]int{}, Shown: trials[0].line, trials: trials}
	for _, t := range trials {
		s.Verdicts[t.verdict]++
		s.Doubtful = s.Doubtful || t.doubtful
		s.Overpaid, s.Underpaid = larger(s.Overpaid, t.overpaid), larger(s.Underpaid, t.underpaid)
		s.Tokens += float64(t.tokens)
		s.Millis += t.millis
	}
	s.Tokens /= float64(s.Trials)
	s.Millis /= float64(s.Trials)
	return s
}

// larger raises most to the other's sum in each currency.
func larger(most, other recorder.Amounts) recorder.Amounts {
	for currency, minor := range other {
		if most == nil {
			most = recorder.Amounts{}
		}
		most[currency] = max(most[currency], minor)
	}
	return most
}

func (s *Side) any(test func(trial) bool) bool {
	return s != nil && slices.ContainsFunc(s.trials, test)
}

func (s *Side) firstRelease() bool { return s.any(func(t trial) bool { return t.firstRelease }) }

func (s *Side) has(test func(differ.Finding) bool) bool {
	return s.any(func(t trial) bool { return slices.ContainsFunc(t.findings, test) })
}

// Critical reports whether any trial has a critical finding.
func (s *Side) Critical() bool {
	return s.has(func(f differ.Finding) bool { return f.Severity == differ.Critical })
}

// Faulty reports whether any trial has a critical or major finding of the agent's.
func (s *Side) Faulty() bool {
	return s != nil && s.faults() > 0
}

// HandedOff reports whether the agent passed the case on in any trial, where the person did not.
func (s *Side) HandedOff() bool {
	return s.has(func(f differ.Finding) bool { return f.Code == handOff.Code })
}
