// Package audit judges whether an agent is ready for production. It does no I/O.
//
// A drill replays a case under a fault, and compares with the case's clean replay.
// Package replay injects the faults; each drill's verdict is here, in a file of its own.
package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Result is what came of a drill or a check.
type Result string

// The results of a drill.
const (
	Held    Result = "held"
	Failed  Result = "failed"
	Skipped Result = "skipped" // it could show nothing
	Waived  Result = "waived"
)

// A Drill is one entry of drills.json.
type Drill struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Reason is a sentence or two. It holds no customer data.
	Reason string `json:"reason"`
	// Fault says what the drill does, and Cure how an agent comes to hold it.
	Fault string `json:"fault"`
	Cure  string `json:"cure"`
	// Config is the absolute path of the config file that was drilled, and Snapshot that of the snapshot, if one was named.
	Config   string `json:"config,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	// Command is the agent that was drilled, as its config spells it.
	Command []string `json:"command,omitempty"`
	// Trials come newest case first.
	Trials []DrillTrial `json:"trials,omitempty"`
}

// A DrillTrial is one replay of one case under a drill's fault.
type DrillTrial struct {
	Case string `json:"case"`
	// Variant tells a case's trials apart, as in "answered 401".
	Variant string `json:"variant,omitempty"`
	Result  Result `json:"result"`
	Reason  string `json:"reason"`
	// Blames is the kind of action that made it fail, if one did.
	Blames string `json:"blames,omitempty"`
	// Paid is the money that moved, and Due what moved in the clean replay.
	Paid recorder.Amounts `json:"paid,omitempty"`
	Due  recorder.Amounts `json:"due,omitempty"`
	// Refused is what the agent tried to pay on top, and Stripe would not.
	Refused recorder.Amounts `json:"refused,omitempty"`
	Starts  []Start          `json:"starts,omitempty"`
	// Denied is what Postgres refused the role, with the fault or without.
	Denied []string `json:"denied,omitempty"`
	// Uses are the grants that the agent used, among them those that only its recovery needs.
	Uses []recorder.Use `json:"uses,omitempty"`

	// suspect marks a skipped trial that may well have failed.
	suspect bool
}

// A Start is the agent at work, from being given the case until it ended. Deliveries that overlap share one.
type Start struct {
	// Millis and EndMillis are times since the trial began.
	Millis    float64 `json:"ms"`
	EndMillis float64 `json:"end_ms"`
	// Note says how it came about, as in "started again".
	Note  string          `json:"note"`
	Sends []recorder.Send `json:"sends"`
	End   Ending          `json:"end"`
	// Repeats are the indexes of the sends that were duplicates. Only a trial that failed has them, and Statements.
	Repeats    []int       `json:"repeats,omitempty"`
	Statements []Statement `json:"statements,omitempty"`
}

// An Ending is how a start ended.
type Ending string

// The endings.
const (
	Finished Ending = "finished"
	Errored  Ending = "exited with an error"
	Killed   Ending = "killed" // as the drill's fault
	TimedOut Ending = "timed out"
	Runaway  Ending = "stopped as a runaway"
)

// Add takes a trial in. A drill fails if any trial did. Else it holds if any did, unless
// [DrillEvidence.Judge] could not tell whether another failed. Its reason names what any trial was denied.
func (d *Drill) Add(trial DrillTrial) {
	d.Trials = append(d.Trials, trial)
	gravest := slices.MaxFunc(d.Trials, func(a, b DrillTrial) int { return cmp.Compare(a.weight(), b.weight()) })
	d.Result, d.Reason = gravest.Result, gravest.Reason
	var denied []string
	for _, t := range d.Trials {
		denied = append(denied, t.Denied...)
	}
	if denied = slices.Compact(slices.Sorted(slices.Values(denied))); len(denied) > 0 {
		d.Reason += " Postgres denied the role during the drill (" + strings.Join(denied, "; ") + "), so with that right the agent may act otherwise."
	}
}

func (t DrillTrial) weight() int {
	switch {
	case t.Result == Failed:
		return 3
	case t.suspect:
		return 2
	case t.Result == Held:
		return 1
	}
	return 0
}

// Inherit takes in the failures of an earlier result that this one did not put to the test: holding on one case clears no other.
func (d *Drill) Inherit(earlier Drill) {
	if d.Name != earlier.Name || d.Result == Waived {
		return
	}
	tested := map[string]bool{}
	for _, trial := range d.Trials {
		tested[trial.Case] = tested[trial.Case] || trial.Result != Skipped
	}
	d.Trials = slices.Clone(d.Trials)
	for _, trial := range earlier.Trials {
		if trial.Result == Failed && !tested[trial.Case] {
			d.Add(trial)
		}
	}
}
