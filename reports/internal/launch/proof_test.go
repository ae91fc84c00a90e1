package launch

import (
	"math"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

// The one-sided 95% limit is the upper end of the two-sided 90% Clopper-Pearson interval.
func TestTheBoundAgreesWithPublishedValues(t *testing.T) {
	for _, test := range []struct {
		k, n int
		want float64
	}{
		{0, 10, 0.2589}, {1, 10, 0.3942}, {2, 10, 0.5069}, {5, 10, 0.7776}, {10, 10, 1},
		{0, 20, 0.1391}, {1, 20, 0.2161}, {4, 20, 0.4010},
		{0, 100, 0.0295}, {1, 100, 0.0466}, {0, 200, 0.0149},
	} {
		if got := upperBound(test.k, test.n); math.Abs(got-test.want) > 0.00005 {
			t.Errorf("%d in %d: got %.5f, want %.4f", test.k, test.n, got, test.want)
		}
	}
	// Wilks's sample sizes: the smallest that show 95/95 with no failure, one and two.
	for k, n := range []int{59, 93, 124} {
		if upperBound(k, n) >= 0.05 || upperBound(k, n-1) < 0.05 {
			t.Errorf("with %d critical, %d cases should be the first to show fewer than 5 in 100", k, n)
		}
	}
	if got := upperBound(5000, 10_000); math.Abs(got-(0.5+1.645*0.005)) > 0.0001 {
		t.Errorf("a large sample gives %.5f, which is far from the normal approximation", got)
	}
}

func TestProve(t *testing.T) {
	unsure := refunded("doubtful", 100, 200)
	unsure.Doubts = []recorder.Doubt{{Table: "orders"}}
	p := Prove(casesOf(
		refunded("none", 0, 0), refunded("small", 1000, 1000), refunded("small", 1000, 1000), refunded("large", 9000, 9000),
		refunded("wrong", 8000, 5000), refunded("wrong", 8000, 4000), unsure, refunded("crash", 0, 0, recorder.Problem{Code: recorder.AgentError}),
	))
	if p.Cases != 4 || p.Critical != 1 || p.Below["eur"] != 4000 || len(p.UpTo) != 0 || p.Covered != 2 {
		t.Errorf("want 1 critical in 4 cases, and 2 below EUR 40, got %+v", p)
	}
	if p := Prove(casesOf(refunded("small", 1000, 1000), refunded("large", 9000, 9000))); p.UpTo["eur"] != 9000 || p.Covered != 2 {
		t.Errorf("a clean sample shows nothing above its largest sum, got %+v", p)
	}
	if p := Prove([]Case{{Critical: []string{"c"}}, casesOf(refunded("small", 1000, 1000))[0]}); len(p.Below)+len(p.UpTo)+p.Covered > 0 {
		t.Errorf("no limit holds back a critical case that has no amount, got %+v", p)
	}
}
