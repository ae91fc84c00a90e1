package differ

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Tally sums up results as they come, and keeps none of them.
// It is not safe for concurrent use.
type Tally struct {
	sums   Summary
	scores map[string]score // by case
	// overpaid and underpaid hold the most that a trial of a case got wrong.
	overpaid, underpaid map[purse]int64
	usage               *usage
}

type purse struct{ id, currency string }

type score struct{ trials, matches int }

func (s score) plus(other score) score {
	return score{s.trials + other.trials, s.matches + other.matches}
}

// NewTally returns an empty tally for results that are judged under these rules.
func NewTally(rules Rules) *Tally {
	t := &Tally{scores: map[string]score{}, overpaid: map[purse]int64{}, underpaid: map[purse]int64{}, usage: newUsage(rules)}
	t.sums = Summary{
		Verdicts:   map[Verdict]int{Invalid: 0, Error: 0, Differs: 0, Escalated: 0, Match: 0},
		Severities: map[Severity]int{Critical: 0, Major: 0, Note: 0},
		Overpaid:   recorder.Amounts{},
		Underpaid:  recorder.Amounts{},
		ByHuman:    map[Conduct]Agreement{},
	}
	for _, did := range []Conduct{MovedMoney, DidOther, DidNothing} {
		t.sums.ByHuman[did] = Agreement{AgentDid: map[Conduct]int{MovedMoney: 0, DidOther: 0, DidNothing: 0}}
	}
	return t
}

// Expect names the tables of a run. A rule that ignores one of the agent's own is then no mistake, even if no trial wrote to it.
func (t *Tally) Expect(tables []recorder.Coverage) *Tally {
	for _, c := range tables {
		if c.Setup {
			t.usage.expected = append(t.usage.expected, kinds.Row(c.Table, "insert"), kinds.Row(c.Table, "update"), kinds.Row(c.Table, "delete"))
		}
	}
	return t
}

// Add counts one trial.
func (t *Tally) Add(r Result) {
	t.usage.add(r)

	s := &t.sums
	s.Trials++
	s.Verdicts[r.Verdict]++
	s.UnsureMails += r.UnsureMails
	s.Tokens, s.PeakTokens = s.Tokens+r.Usage.Tokens, max(s.PeakTokens, r.Usage.Tokens)
	if r.DeclaredOnly {
		s.DeclaredOnly++
	}
	for _, f := range r.Findings {
		s.Severities[f.Severity]++
	}
	if r.Doubtful() {
		s.Doubtful++
		t.scores[r.Case] = t.scores[r.Case].plus(score{}) // it is a case all the same
		return
	}
	t.addFigures(r)
}

func (t *Tally) addFigures(r Result) {
	s, matches := &t.sums, 0
	if r.Verdict == Match {
		matches = 1
	}
	t.scores[r.Case] = t.scores[r.Case].plus(score{1, matches})
	addWorst(s.Overpaid, t.overpaid, r.Case, r.Overpaid)
	addWorst(s.Underpaid, t.underpaid, r.Case, r.Underpaid)
	if agreement, known := s.ByHuman[r.HumanDid]; known && r.Verdict != Invalid {
		agreement.Trials++
		agreement.Matches += matches
		agreement.AgentDid[r.AgentDid]++
		s.ByHuman[r.HumanDid] = agreement
	}
}

// addWorst adds what a trial has beyond its case's worst so far, so that repeating a case does not multiply its money.
func addWorst(total recorder.Amounts, worst map[purse]int64, id string, trial recorder.Amounts) {
	for currency, minor := range trial {
		if p := (purse{id, currency}); minor > worst[p] {
			addAmount(total, currency, minor-worst[p])
			worst[p] = minor
		}
	}
}

// Summary sums up the results so far. Later results do not change it.
func (t *Tally) Summary() Summary {
	s := t.sums
	s.Verdicts, s.Severities, s.ByHuman = maps.Clone(s.Verdicts), maps.Clone(s.Severities), maps.Clone(s.ByHuman)
	s.Overpaid, s.Underpaid = maps.Clone(s.Overpaid), maps.Clone(s.Underpaid)
	for did, agreement := range s.ByHuman {
		agreement.AgentDid = maps.Clone(agreement.AgentDid)
		s.ByHuman[did] = agreement
	}
	s.Cases, s.PassK, s.Warnings = len(t.scores), t.passK(), t.usage.warnings()
	return s
}

// passK is, for each k, the mean of C(matches, k) / C(trials, k) over the cases with k trials or more.
func (t *Tally) passK() []float64 {
	sums, cases := []float64{}, []int{}
	for _, id := range slices.Sorted(maps.Keys(t.scores)) { // a fixed order gives fixed rounding
		s, chance := t.scores[id], 1.0
		for k := range s.trials {
			if k == len(sums) {
				sums, cases = append(sums, 0), append(cases, 0)
			}
			chance *= float64(max(0, s.matches-k)) / float64(s.trials-k)
			sums[k] += chance
			cases[k]++
		}
	}
	for k := range sums {
		sums[k] /= float64(cases[k])
	}
	return sums
}
