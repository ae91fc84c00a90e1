package audit

import (
	"cmp"
	"iter"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// The results of a check, beside [Failed] and [Waived].
const (
	Passed  Result = "passed"
	Unknown Result = "unknown" // the evidence is not there
)

// A Check is one entry of audit.json.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Asks says when the check passes.
	Asks string `json:"asks"`
	// Reason sums the evidence up, or is that of the waiver. Neither it nor Next holds customer data.
	Reason string `json:"reason"`
	// Next says what to do about each sort of evidence that did not pass.
	Next []string `json:"next,omitempty"`
	// Evidence comes worst first. Omitted counts what did not fit.
	Evidence []Observation `json:"evidence"`
	Omitted  int           `json:"omitted,omitempty"`
}

// An Observation is one piece of evidence.
type Observation struct {
	// Result is failed, unknown or passed. It is empty for a remark, which decides nothing.
	Result Result `json:"result,omitempty"`
	Text   string `json:"text"`
	// Place is a file and line, or a tool and a path in its schema.
	Place string `json:"place,omitempty"`
	// Drill names the drill in which it was seen, if not in the run itself.
	Drill string `json:"drill,omitempty"`
	// Cases are the first few in which it was seen, and Seen counts them all.
	Cases []string `json:"cases,omitempty"`
	Seen  int      `json:"seen,omitempty"`
	// Quote is the statement, request or tool result from the first of the cases. It alone may hold customer data.
	Quote string `json:"quote,omitempty"`
}

// Facts are what the checklist is answered from.
type Facts struct {
	Manifest recorder.Manifest
	// Complete says whether every trial of every case was replayed.
	Complete bool
	// Rules are those by which the results were judged.
	Rules differ.Rules
	// Results are read once, and not kept.
	Results iter.Seq2[differ.Result, error]
	Drills  []Drill
	// Baseline is nil if none was named.
	Baseline *gate.Baseline
	Project  Project
}

// A Project is what today's config and source say. The zero value stands for a run whose config is not at hand.
type Project struct {
	// ApprovalAbove, Preview and Waive are as in the config.
	ApprovalAbove  recorder.Amounts
	Preview, Waive map[string]string
	// Ledger has the tables of safeguards.ledger.
	Ledger []string
	// Tools is the file that safeguards.tools names, if it names one.
	Tools *File
	// Nodes has the files that each pattern of safeguards.nodes matches.
	Nodes map[string][]File
}

// A File is one of the project's, with its path relative to the config.
type File struct {
	Path    string
	Content []byte
	// Unread, if set, says why there is no content.
	Unread string
}

// A Checklist is the answer to the launch checklist.
type Checklist struct {
	Checks []Check
	// RoleSQL makes the least-privilege role. It is empty if no trial showed what the agent uses.
	RoleSQL string
}

// A checkRule is one question of the checklist.
type checkRule struct {
	name, asks string
	// ofRun marks a check that needs to have seen every case through, and ofTimeline one that needs every event too.
	ofRun, ofTimeline bool
	begin             func(*inquiry) inspector
}

// An inspector sees each trial in which the agent ran, and then concludes.
type inspector interface {
	see(differ.Result)
	conclude()
}

var checkRules = []checkRule{
	roleCheck, toolSchemasCheck, nodeTagsCheck, intentFirstCheck, stableKeysCheck,
	ceilingsCheck, approvalCheck, structuredErrorsCheck, drillsCheck, reviewedCheck,
}

func checkNames() (names []string) {
	for _, rule := range checkRules {
		names = append(names, rule.name)
	}
	return names
}

// Answer goes through the checklist. Its only error is one from the results.
//
// A check fails on any evidence against it. Otherwise it passes only if there is evidence for it and none is missing.
func Answer(facts Facts) (Checklist, error) {
	inquiries, inspectors := make([]*inquiry, len(checkRules)), make([]inspector, len(checkRules))
	for i, rule := range checkRules {
		inquiries[i] = &inquiry{Facts: facts}
		inspectors[i] = rule.begin(inquiries[i])
	}
	seen := coverage{Facts: facts, trials: map[string]int{}}
	for result, err := range facts.Results {
		if err != nil {
			return Checklist{}, err
		}
		if seen.add(result); result.Verdict == differ.Invalid {
			continue
		}
		for _, inspector := range inspectors {
			inspector.see(result)
		}
	}
	var list Checklist
	for i, rule := range checkRules {
		if rule.ofRun {
			seen.report(inquiries[i], rule.ofTimeline)
		}
		inspectors[i].conclude()
		list.Checks = append(list.Checks, inquiries[i].check(rule))
		list.RoleSQL = cmp.Or(list.RoleSQL, inquiries[i].roleSQL)
	}
	return list, nil
}
