package differ

import (
	"cmp"
	"slices"

	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// maxCandidates bounds the search for the human's act that is nearest to an attempt.
const maxCandidates = 100

// judgeAttempts judges the refused attempts of one money kind. It returns the
// human's acts that are still missing afterwards.
func (j *judgement) judgeAttempts(attempts, applied, human, missing []*act) []*act {
	open := j.judgeRepeats(attempts, applied)

	// A malformed request was aimed at nobody. It counts only as a sign that the agent would pay where the human did not.
	malformed, open := split(open, func(a *act) bool { return a.Malformed && len(human) > 0 })
	for _, a := range malformed {
		j.note(a)
	}

	// A wrong attempt takes the place of a missing act. A right one cannot: no money moved.
	wrong, right := split(open, func(a *act) bool { return len(human) == 0 || compare(nearest(human, a), a).misdirected() })
	j.judgeRightAttempts(right, human, missing)
	p := pair(missing, wrong, func(h, a *act) int64 { return compare(h, a).cost() })
	stillMissing := p.left
	for _, c := range p.couples {
		if compare(c.left, c.right).misdirected() {
			c.right.counted = true
			j.judgePair(c.left, c.right)
		} else {
			j.note(c.right)
			stillMissing = append(stillMissing, c.left)
		}
	}
	for _, a := range p.right {
		a.counted = true
		if len(human) == 0 {
			j.flag(a, Extra)
			continue
		}
		h := nearest(human, a)
		j.lines = append(j.lines, line{agent: a, findings: pairFindings(h, a, compare(h, a))})
	}
	return stillMissing
}

// judgeRightAttempts judges attempts that agree with an act of the human. If the agent
// also did that act, the attempt would have paid twice, however its fields are spelled.
func (j *judgement) judgeRightAttempts(attempts, human, missing []*act) {
	paid := map[*act]bool{}
	for _, l := range j.lines {
		if l.human != nil && l.agent != nil && !l.has(WrongTarget) {
			paid[l.human] = true
		}
	}
	for _, a := range attempts {
		owed := len(missing) > 0 && !compare(nearest(missing, a), a).misdirected()
		if !owed && paid[nearest(human, a)] {
			a.counted = true
			j.flag(a, Duplicate)
		} else {
			j.note(a)
		}
	}
}

// judgeRepeats settles the attempts that were applied later or repeat an earlier act, and returns the others.
func (j *judgement) judgeRepeats(attempts, applied []*act) (open []*act) {
	lastEqual, firstAlike := map[string]int{}, map[string]int{}
	for _, a := range applied {
		lastEqual[a.payment()] = max(a.index, lastEqual[a.payment()])
		if first, ok := firstAlike[a.repetition()]; !ok || a.index < first {
			firstAlike[a.repetition()] = a.index
		}
	}
	for _, a := range attempts {
		first, alike := firstAlike[a.repetition()]
		switch {
		case lastEqual[a.payment()] > a.index:
			j.note(a)
		case alike && first < a.index:
			a.counted = true
			j.flag(a, Duplicate)
		default:
			open = append(open, a)
		}
	}
	return open
}

// payment is the same for two acts that move the same money to the same target.
func (a *act) payment() string {
	if a.fields["amount"] == nil {
		return a.content
	}
	return a.repetition() + value.Canonical([]any{a.fields["amount"], a.fields["currency"]})
}

func nearest(human []*act, attempt *act) *act {
	return slices.MinFunc(human[:min(len(human), maxCandidates)], func(x, y *act) int {
		return cmp.Compare(compare(x, attempt).cost(), compare(y, attempt).cost())
	})
}
