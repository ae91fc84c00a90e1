package differ

import (
	"slices"

	"github.com/replaydiff/replaydiff/internal/kinds"
)

// adoptTriggers makes the rows that triggers wrote count as the agent's, where the history would show the person's.
func (j *judgement) adoptTriggers(recorded []string) {
	for _, a := range j.agent {
		if !a.byTrigger() {
			continue
		}
		human := j.humanBy[a.Kind]
		if a.kind.builtIn.Operation == "update" {
			a.adopted = slices.ContainsFunc(human[:min(len(human), maxCandidates)], a.changesColumnOf)
		} else {
			a.adopted = len(human) > 0 || slices.Contains(recorded, a.Kind)
		}
	}
}

// changesColumnOf tells a trigger's update that the history would show from its bookkeeping in other columns.
func (a *act) changesColumnOf(human *act) bool {
	for column, v := range a.fields {
		if _, given := human.fields[column]; given && !a.isOwnKey(column) && !kinds.Touched(a.kind.touch, column, v) {
			return true
		}
	}
	return false
}

// creditTriggers returns the human's acts that the application's other triggers did not do for the agent either.
func (j *judgement) creditTriggers(human, triggered []*act) (missing []*act) {
	p := pairFitting(human, triggered, 1, func(h, a *act) int64 {
		if a.reverted() || a.refused() || !compare(h, a).agrees() {
			return 1
		}
		return 0
	})
	for _, c := range p.couples {
		j.lines = append(j.lines, line{human: c.left, agent: c.right})
	}
	j.show(nil, p.right, "made by a trigger")
	if len(p.right) > 0 {
		j.leave(p.right[0].kind, gap{reason: byTrigger})
	}
	return p.left
}
