package comparison

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// A Case is one case in both runs.
type Case struct {
	ID     string `json:"case"`
	Change Change `json:"change"`
	// Noise says that the trials vary, and that chance explains whatever differs between the runs.
	Noise bool `json:"noise,omitempty"`
	// Obstacle is why the case cannot be called fixed, whatever the agent did.
	Obstacle Obstacle `json:"obstacle,omitempty"`
	// Before or After is nil if that run has no result.
	Before *Side `json:"before,omitempty"`
	After  *Side `json:"after,omitempty"`
	// Findings are those of either run. The ones that decided the change come first, and then the worst.
	Findings []Finding `json:"findings,omitempty"`
}

// An Obstacle keeps the two sides of a case from being compared in full.
type Obstacle string

// The obstacles.
const (
	Invalid      Obstacle = "invalid"       // a run could not replay the case
	HumanChanged Obstacle = "human_changed" // the runs disagree on what the person did
)

func compareCase(id string, before, after []trial) Case {
	before, after = telling(before), telling(after)
	c := Case{ID: id, Before: sideOf(before), After: sideOf(after), Obstacle: obstacleOf(before, after)}
	c.Findings = findingsOf(before, after, c.identity())
	switch {
	case c.Before == nil:
		c.Change = Added
	case c.After == nil:
		c.Change = Removed
	case before[0].invalid() && after[0].invalid():
		c.Change = Same
	case c.Obstacle == Invalid:
		c.Change = Changed
	default:
		c.Change, c.Noise = c.judge()
	}
	c.chooseTrials()
	return c
}

// telling leaves out the invalid trials, unless there are no others.
func telling(all []trial) []trial {
	if valid := slices.DeleteFunc(slices.Clone(all), trial.invalid); len(valid) > 0 {
		return valid
	}
	return all
}

func obstacleOf(before, after []trial) Obstacle {
	switch {
	case len(before) == 0 || len(after) == 0:
		return ""
	case before[0].invalid() || after[0].invalid():
		return Invalid
	case before[0].human != after[0].human:
		return HumanChanged
	}
	return ""
}

func (c *Case) judge() (change Change, noise bool) {
	if c.decidedBy(c.regresses) {
		return Regressed, false
	}
	gained := slices.ContainsFunc(c.Findings, Finding.gained)
	if !gained && c.Obstacle == "" && c.After.Verdicts[differ.Error] == 0 && c.decidedBy(c.mended) {
		return Fixed, false
	}
	if c.decidedBy(c.moved) || c.Obstacle != "" && len(c.Findings) > 0 {
		return Changed, false
	}
	if c.decidedBy(func(f Finding) bool { return f.Before == 0 || f.After == 0 }) {
		return Changed, true
	}
	return Same, slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Before < c.Before.Trials || f.After < c.After.Trials })
}

// decidedBy reports whether any finding passes the test, and moves those that do to the front.
func (c *Case) decidedBy(test func(Finding) bool) bool {
	var deciding, rest []Finding
	for _, f := range c.Findings {
		if test(f) {
			deciding = append(deciding, f)
		} else {
			rest = append(rest, f)
		}
	}
	c.Findings = append(deciding, rest...)
	return len(deciding) > 0
}

// shares says how often each run has the finding.
func (c *Case) shares(f Finding) (before, after share) {
	return share{f.Before, c.Before.Trials}, share{f.After, c.After.Trials}
}

// sortShares says how often each run has a finding of its sort, with whatever values.
func (c *Case) sortShares(f Finding) (before, after share) {
	return share{f.sort.before, c.Before.Trials}, share{f.sort.after, c.After.Trials}
}

func (c *Case) regresses(f Finding) bool {
	before, after := c.shares(f)
	sortBefore, sortAfter := c.sortShares(f)
	switch {
	case f.Severity == differ.Note || f.After == 0:
		return false
	case after.exceeds(before) || sortAfter.exceeds(sortBefore):
		return true
	case f.Before > 0:
		return false
	case f.sort.variedBefore:
		return f.sort.mostAfter > f.sort.mostBefore && f.Severity == differ.Critical || c.moreAtStake()
	}
	return f.Severity == differ.Critical || 2*c.trialsWithNewSorts() >= c.After.Trials
}

func (c *Case) mended(f Finding) bool {
	before, after := c.shares(f)
	sortBefore, sortAfter := c.sortShares(f)
	lost := f.Severity != differ.Note && f.After == 0 && !f.exempt
	return lost && (before.exceeds(after) || sortAfter.some == 0 && sortBefore.exceeds(sortAfter))
}

func (c *Case) moved(f Finding) bool {
	before, after := c.shares(f)
	sortBefore, sortAfter := c.sortShares(f)
	return before.exceeds(after) || after.exceeds(before) || sortBefore.exceeds(sortAfter) || sortAfter.exceeds(sortBefore)
}

// trialsWithNewSorts counts the later trials with a new finding that the earlier ones' variety does not explain.
func (c *Case) trialsWithNewSorts() int {
	lines := map[int]bool{}
	for _, f := range c.Findings {
		if f.gained() && !f.sort.variedBefore {
			for _, line := range f.linesAfter {
				lines[line] = true
			}
		}
	}
	return len(lines)
}

func (c *Case) moreAtStake() bool {
	stake := func(s *Side) recorder.Amounts {
		return groups.Stake(differ.Result{Overpaid: s.Overpaid, Underpaid: s.Underpaid})
	}
	before := stake(c.Before)
	for currency, minor := range stake(c.After) {
		if minor > before[currency] {
			return true
		}
	}
	return false
}

// chooseTrials picks, on each side, a trial that has the leading finding or else the next one.
func (c *Case) chooseTrials() {
	for _, f := range slices.Backward(c.Findings) {
		if f.Before > 0 {
			c.Before.Shown = f.linesBefore[0]
		}
		if f.After > 0 {
			c.After.Shown = f.linesAfter[0]
		}
	}
}
