package launch

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	units "github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Case sums up the trials of one case.
type Case struct {
	// Entry is its baseline entry, with nothing decided.
	Entry  gate.Entry
	Trials int
	// Verdicts counts the trials.
	Verdicts map[differ.Verdict]int
	// Doubtful is set if any trial is.
	Doubtful bool
	// Critical holds the fingerprints of the critical findings of the trials with no doubt.
	Critical []string
	// HumanActed is set if the person did anything that is judged.
	HumanActed bool
	// Unstable says that its trials did not all come to the same.
	Unstable bool

	outcome string
	// least and most are the smallest and the largest sum that either side moved, or tried to, in a trial.
	least, most recorder.Amounts
}

// Cases reads a run's results once, and sums them up by case, sorted by id. Its only error is one from the results.
func Cases(rules differ.Rules, results iter.Seq2[differ.Result, error]) ([]Case, error) {
	byID := map[string]*Case{}
	entries, err := gate.Entries(func(yield func(differ.Result, error) bool) {
		for result, err := range results {
			if byID[result.Case] == nil {
				byID[result.Case] = &Case{Verdicts: map[differ.Verdict]int{}, least: recorder.Amounts{}, most: recorder.Amounts{}}
			}
			byID[result.Case].add(result, rules)
			if !yield(result, err) {
				return
			}
		}
	})
	cases := make([]Case, len(entries))
	for i, entry := range entries {
		cases[i] = *byID[entry.Case]
		cases[i].Entry = entry
	}
	return cases, err
}

func (c *Case) add(result differ.Result, rules differ.Rules) {
	outcome := outcomeOf(result)
	c.Unstable = c.Unstable || c.Trials > 0 && outcome != c.outcome
	c.outcome = outcome
	c.Trials++
	c.Verdicts[result.Verdict]++
	c.Doubtful = c.Doubtful || result.Doubtful()
	c.HumanActed = c.HumanActed || result.HumanDid == differ.MovedMoney || result.HumanDid == differ.DidOther
	for _, f := range result.Findings {
		if f.Severity == differ.Critical && !result.Doubtful() && !slices.Contains(c.Critical, f.Fingerprint) {
			c.Critical = append(c.Critical, f.Fingerprint)
		}
	}
	for _, side := range [][]recorder.Action{result.Human, result.Agent} {
		for currency, sum := range moved(side, rules) {
			c.least[currency], c.most[currency] = min(cmp.Or(c.least[currency], sum), sum), max(c.most[currency], sum)
		}
	}
}

// outcomeOf is equal for two trials that differ from the person in the same way, down to the values.
func outcomeOf(result differ.Result) string {
	var prints []string
	for _, f := range result.Findings {
		if f.Severity != differ.Note {
			prints = append(prints, f.Fingerprint)
		}
	}
	slices.Sort(prints)
	return fmt.Sprint(result.Verdict, prints, result.Overpaid, result.Underpaid)
}

func moved(actions []recorder.Action, rules differ.Rules) recorder.Amounts {
	sums := recorder.Amounts{}
	for _, action := range actions {
		currency, _ := action.Fields["currency"].(string)
		minor, err := strconv.ParseFloat(fmt.Sprint(action.Fields["amount"]), 64) // a file may spell 4700 as 4700.0
		if err == nil && minor >= 1 && minor < math.MaxInt64 && currency != "" && rules.IsMoney(action.Kind) {
			sums[currency] = units.Add(sums[currency], int64(minor))
		}
	}
	return sums
}
