package gate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// An Outcome is the gate's judgement of a run. It holds no message text or address.
// Its lists of items are sorted by case, and within a case worst first.
type Outcome struct {
	Status Status `json:"status"`
	// Cases counts the cases that were gated, and Unreviewed those among them that the baseline lacks.
	Cases      int `json:"cases"`
	Unreviewed int `json:"unreviewed"`
	// NotReplayed counts the baseline's cases that a run of named cases left out.
	NotReplayed int `json:"not_replayed"`

	// Obstacles are the reasons why the gate cannot judge.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// Regressions fail the gate.
	Regressions []Item `json:"regressions,omitempty"`
	// Flaky are new, but too rare among their case's trials to fail the gate.
	Flaky []Item `json:"flaky,omitempty"`
	// KnownBugs are still there.
	KnownBugs []Item `json:"known_bugs,omitempty"`
	// Fixed are in the baseline and in no trial, of a case that has nothing new.
	Fixed []Item `json:"fixed,omitempty"`
	// Broad pass by a decision of the first release, which covers more than a new one would.
	Broad []Item `json:"broad,omitempty"`
}

// Status sums up an outcome.
type Status string

// The statuses. The gate command exits with 0, 1 and 2 for them.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"   // there is a regression
	Unjudged Status = "unjudged" // there is an obstacle, and there may be regressions too
)

// An Item is one finding of one case, or its hand-off.
type Item struct {
	Case string `json:"case"`
	Finding
	// Shown counts the trials that have it, out of the case's Trials.
	Shown  int `json:"shown"`
	Trials int `json:"trials"`
}

// Escalated is the code of the item that stands for a hand-off which the human did not make.
const Escalated recorder.Code = "escalated"

// String names the item in a line.
func (i Item) String() string {
	text := fmt.Sprintf("case %s: %s", i.Case, i.Code)
	if subject := strings.TrimSpace(i.Kind + " " + i.Field); subject != "" {
		text += " (" + subject + ")"
	}
	if i.Trials > 1 && i.Shown > 0 {
		text += fmt.Sprintf(" in %d of %d trials", i.Shown, i.Trials)
	}
	return text
}

// An Obstacle keeps the gate from judging.
type Obstacle struct {
	Reason Reason `json:"reason"`
	// Cases are those concerned, if the obstacle is not the whole run's.
	Cases []string `json:"cases,omitempty"`
	// Cause and Remedy are a sentence each, with no full stop. Cause names the first few cases.
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

// Err is nil if the gate passed. Otherwise it names each obstacle and regression.
func (o Outcome) Err() error {
	if o.Status == Passed {
		return nil
	}
	lines := []string{"the gate cannot judge this run"}
	if o.Status == Failed {
		lines[0] = "the gate failed"
	}
	for _, obstacle := range o.Obstacles {
		lines = append(lines, obstacle.Cause+". "+obstacle.Remedy)
	}
	for _, item := range o.Regressions {
		lines = append(lines, item.String())
	}
	return errors.New(strings.Join(lines, "\n  "))
}
