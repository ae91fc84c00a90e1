package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	addBackups = "Add older dumps under rewind.backups, or run replaydiff record for a week"
	useRecord  = "Run replaydiff record for a week and add rewind.recorded, or add backups that are closer to the cases"
	mendCause  = "Mend what is listed for %s under Invalid cases"
)

// advise picks the step that the most cases need.
func (r *Replay) advise(c Checkup) string {
	cases := map[string]map[string]bool{}
	need := func(step, id string) {
		if cases[step] == nil {
			cases[step] = map[string]bool{}
		}
		cases[step][id] = true
	}
	for id, problems := range c.Invalid {
		for _, p := range problems {
			if p.Code == recorder.Leak && p.Kind != "" && !r.template.KnowsChanges() {
				need(addBackups, id)
			} else {
				need(fmt.Sprintf(mendCause, cmp.Or(p.Subject, string(p.Code))), id)
			}
		}
	}
	for id, doubts := range c.Doubtful {
		for _, d := range doubts {
			need(r.stepFor(d), id)
		}
	}
	if len(cases) == 0 {
		return r.adviseOnCoverage(c.Manifest.Coverage)
	}
	best := slices.MaxFunc(slices.Sorted(maps.Keys(cases)), func(a, b string) int { return cmp.Compare(len(cases[a]), len(cases[b])) })
	return fmt.Sprintf("%s. That would help %s.", best, text.Count(len(cases[best]), "case"))
}

func (r *Replay) stepFor(d recorder.Doubt) string {
	switch known, dated := r.template.Knows(d.Table); {
	case !known:
		return addBackups
	case !dated:
		return "Name the columns that date the rows of " + d.Table + " in rewind.created and compare.touch, or run replaydiff record for a week"
	}
	return useRecord
}

// adviseOnCoverage speaks of the changes that leave no sign, and so no doubt.
func (r *Replay) adviseOnCoverage(coverage []recorder.Coverage) string {
	var tables []string
	for _, c := range coverage {
		if known, _ := r.template.Knows(c.Table); !known && !c.Setup {
			tables = append(tables, c.Table)
		}
	}
	if len(tables) == 0 {
		return ""
	}
	return fmt.Sprintf("%s. Until then, a change to %s that left no timestamp goes unnoticed.", addBackups, text.List(tables, 5))
}
