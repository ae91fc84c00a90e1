package comparison

import "math"

// A share is so many of a run's trials of one case.
type share struct{ some, all int }

func (s share) every() bool { return s.some == s.all }

// significance is the usual 5%, with room for rounding: three trials of three against none of three is exactly that.
const significance = 0.05 + 1e-9

// exceeds reports whether s is the larger share by more than chance explains.
// Single trials cannot show chance, so a move between none and all always counts.
func (s share) exceeds(other share) bool {
	return s.every() && other.some == 0 || fisher(s, other) <= significance
}

// fisher is the chance that a gets as many of the hits as it did, or more, if they fall on all trials alike.
func fisher(a, b share) (p float64) {
	hits := a.some + b.some
	for k := a.some; k <= min(hits, a.all); k++ {
		p += math.Exp(logChoose(a.all, k) + logChoose(b.all, hits-k) - logChoose(a.all+b.all, hits))
	}
	return p
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	log, _ := math.Lgamma(float64(n + 1))
	return log
}
