package reports

import "github.com/replaydiff/replaydiff/differ"

// progress knows which trials of which cases have a result.
type progress map[string]map[int]bool

func (p progress) add(result differ.Result) {
	if p[result.Case] == nil {
		p[result.Case] = map[int]bool{}
	}
	p[result.Case][result.Trial] = true
}

// completes goes case by case, so that a result too many cannot make up for one that is missing.
func (p progress) completes(r *Run) bool {
	for _, id := range r.Cases {
		if len(p[id]) < max(r.Repeat, 1) {
			return false
		}
	}
	return len(r.MissingShards) == 0
}
