// Package launch answers "may this agent launch?" from a run, its drills, its checklist and a baseline. It does no I/O.
//
//  1. [NotSafe]: a critical finding that is open or a known bug, an error, or a failed drill or check, however old.
//  2. [NotReady]: anything else that is left to do, among it all that keeps the gate from passing.
//     An open critical finding that only doubtful trials have belongs here: the doubt may explain it.
//  3. [Ready]: nothing is left.
package launch

import (
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Status is the gist of an answer.
type Status string

// The statuses, gravest first.
const (
	NotSafe  Status = "not_safe"
	NotReady Status = "not_ready"
	Ready    Status = "ready"
)

// A Code names a reason not to launch.
type Code string

// The reasons that make an agent [NotSafe].
const (
	Critical      Code = "critical"
	KnownCritical Code = "known_critical"
	Errors        Code = "errors"
	DrillFailed   Code = "drill_failed"
	CheckFailed   Code = "check_failed"
)

// The reasons that make it [NotReady].
const (
	Incomplete   Code = "incomplete"
	NothingDone  Code = "nothing_done" // people acted in no case, so an idle agent would match
	Invalid      Code = "invalid"
	Undecided    Code = "undecided"
	Doubtful     Code = "doubtful"
	HumanChanged Code = "human_changed"
	Unread       Code = "unread"
	NotReplayed  Code = "not_replayed" // the baseline has cases that the run lacks
	RulesChanged Code = "rules_changed"
	DrillsOpen   Code = "drills_open" // not run, or they showed nothing
	DrillsStale  Code = "drills_stale"
	NoAudit      Code = "no_audit"
	AuditStale   Code = "audit_stale"
	ChecksOpen   Code = "checks_open"
)

var (
	unsafe = []Code{Critical, KnownCritical, Errors, DrillFailed, CheckFailed}
	left   = []Code{
		Incomplete, NothingDone, Invalid, Undecided, Doubtful, HumanChanged, Unread, NotReplayed, RulesChanged,
		DrillsOpen, DrillsStale, NoAudit, AuditStale, ChecksOpen,
	}
)

// Status is the best that an answer with this reason can be.
func (c Code) Status() Status {
	if slices.Contains(unsafe, c) {
		return NotSafe
	}
	return NotReady
}

// Facts are all that an answer rests on.
type Facts struct {
	Manifest recorder.Manifest
	// Complete says whether every trial of every case was replayed.
	Complete bool
	Rules    differ.Rules
	Cases    []Case
	// Baseline may be nil.
	Baseline *gate.Baseline
	Drills   []audit.Drill
	// Checks are those of the last audit. AuditStale says that the run has moved on since.
	Checks     []audit.Check
	AuditStale bool
}

// An Answer says whether the agent may launch.
type Answer struct {
	Status Status `json:"status"`
	// Reasons come gravest first.
	Reasons []Reason `json:"reasons"`
	// New are the cases with a difference that the baseline lacks, and Fixed those that lost one and gained none.
	// Both are empty while the baseline is.
	New   []string `json:"new,omitempty"`
	Fixed []string `json:"fixed,omitempty"`
}

// A Reason stands against the launch.
type Reason struct {
	Code Code `json:"code"`
	// About are the ids of the cases, or the names of the drills or checks.
	About []string `json:"about,omitempty"`
}

// Codes lists, gravest first, the reasons that can apply. Matches need not be read if the check for that is waived.
func (f Facts) Codes() []Code {
	return slices.DeleteFunc(slices.Concat(unsafe, left), func(c Code) bool { return c == Unread && f.checkIs("reviewed", audit.Waived) })
}

// Answer applies the package's rules.
func (f Facts) Answer() Answer {
	found := reasons{}
	f.ofRun(found)
	f.ofDrills(found)
	f.ofChecks(found)
	a := f.ofReview(found)
	a.Status = Ready
	for _, code := range f.Codes() {
		if about, holds := found[code]; holds {
			a.Reasons = append(a.Reasons, Reason{code, about})
		}
	}
	if len(a.Reasons) > 0 {
		a.Status = a.Reasons[0].Code.Status()
	}
	return a
}

type reasons map[Code][]string

func (r reasons) add(code Code, about ...string) { r[code] = append(r[code], about...) }

// ofRun counts the trials too: their file may have lost lines since the run was marked complete.
func (f Facts) ofRun(found reasons) {
	trials := map[string]int{}
	for _, c := range f.Cases {
		trials[c.Entry.Case] = c.Trials
		if c.Verdicts[differ.Error] > 0 {
			found.add(Errors, c.Entry.Case)
		}
		if c.Verdicts[differ.Invalid] > 0 {
			found.add(Invalid, c.Entry.Case)
		}
	}
	lacking := func(id string) bool { return trials[id] < max(f.Manifest.Repeat, 1) }
	if !f.Complete || len(f.Cases) == 0 || f.Manifest.Shard > 0 && f.Manifest.Shards > 1 || slices.ContainsFunc(f.Manifest.Cases, lacking) {
		found.add(Incomplete)
	} else if !slices.ContainsFunc(f.Cases, func(c Case) bool { return c.HumanActed }) {
		found.add(NothingDone)
	}
}

func (f Facts) ofDrills(found reasons) {
	// Only the audit knows today's waivers, and which drills of the application apply.
	settled := f.checkIs("drills", audit.Passed) || f.checkIs("drills", audit.Waived)
	for _, name := range audit.DrillNames() {
		var drill audit.Drill
		if i := slices.IndexFunc(f.Drills, func(d audit.Drill) bool { return d.Name == name }); i >= 0 {
			drill = f.Drills[i]
		}
		switch {
		case drill.Result == audit.Failed:
			found.add(DrillFailed, name)
		case drill.Result == audit.Held && drill.Command != nil && !slices.Equal(drill.Command, f.Manifest.Command):
			found.add(DrillsStale, name)
		case drill.Result != audit.Held && drill.Result != audit.Waived && !settled && !audit.DrillNeedsApp(name):
			found.add(DrillsOpen, name)
		}
	}
}

func (f Facts) ofChecks(found reasons) {
	if f.AuditStale {
		found.add(AuditStale)
	} else if len(f.Checks) == 0 {
		found.add(NoAudit)
	}
	for _, check := range f.Checks {
		if check.Result == audit.Failed {
			found.add(CheckFailed, check.Name)
		} else if check.Result != audit.Passed && check.Result != audit.Waived && !f.AuditStale {
			found.add(ChecksOpen, check.Name)
		}
	}
}

func (f Facts) checkIs(name string, result audit.Result) bool {
	return !f.AuditStale && slices.ContainsFunc(f.Checks, func(c audit.Check) bool { return c.Name == name && c.Result == result })
}

// ofReview finds the reasons that a decision can change. The page does so too, in launch.js: testdata/reviews.json binds both.
func (f Facts) ofReview(found reasons) (a Answer) {
	baseline := f.Baseline
	if baseline == nil {
		baseline = gate.NewBaseline(f.Rules)
	}
	if baseline.RulesHash != gate.HashRules(f.Rules) {
		found.add(RulesChanged)
	}
	absent := map[string]bool{}
	for _, id := range baseline.IDs() {
		absent[id] = true
	}
	for _, c := range f.Cases {
		id, s := c.Entry.Case, c.against(baseline)
		delete(absent, id)
		if s.code != "" {
			found.add(s.code, id)
		}
		if s.isNew && len(baseline.Cases) > 0 {
			a.New = append(a.New, id)
		}
		if s.fixed {
			a.Fixed = append(a.Fixed, id)
		}
	}
	if len(absent) > 0 {
		found.add(NotReplayed, slices.Sorted(maps.Keys(absent))...)
	}
	return a
}
