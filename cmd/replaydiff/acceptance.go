package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports"
)

// An acceptance is the change that one accept command makes to a baseline.
type acceptance struct {
	all, allowCritical bool
	cases, forget      []string
	review             gate.Review

	baseline                 *gate.Baseline
	taken, decided, narrowed int
	critical, unfit          []string // a line for each finding, and each case, that was refused
	remarks                  []string
}

// apply changes the baseline in memory. After an error it must not be saved.
func (a *acceptance) apply(run *reports.Run) error {
	if a.all || len(a.cases) > 0 {
		if err := a.takeCases(run); err != nil {
			return err
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(a.forget))) {
		if !a.baseline.Remove(id) {
			return usererr.New("the baseline has no case %q to forget", id).Fix("Check the id. Nothing was changed")
		}
		a.remarks = append(a.remarks, fmt.Sprintf("Took out case %s.", id))
	}
	if a.all {
		for _, id := range slices.Sorted(maps.Keys(run.Skipped)) {
			if a.baseline.Remove(id) {
				a.remarks = append(a.remarks, fmt.Sprintf("Took out case %s, which the config skips.", id))
			}
		}
	}
	return nil
}

func (a *acceptance) takeCases(run *reports.Run) error {
	entries, err := a.choose(run)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := a.take(entry); err != nil {
			return err
		}
	}
	if len(a.critical) > 0 {
		return fmt.Errorf("%s would pass the gate from now on:%s\nRead the report, then add --allow-critical. Nothing was changed",
			text.Count(len(a.critical), "critical finding"), listed(a.critical))
	}
	if len(a.unfit) > 0 && (!a.all || a.taken == 0) {
		return a.refusal("Nothing was changed")
	}
	a.remarks = append(a.remarks, fmt.Sprintf("Took in %s, and recorded %s as %s.",
		text.Count(a.taken, "case"), text.Count(a.decided, "finding"), a.review.Decision))
	if a.narrowed > 0 {
		a.remarks = append(a.remarks, fmt.Sprintf("Narrowed %s to what the agent did in this run.", text.Count(a.narrowed, "older decision")))
	}
	if rules := gate.HashRules(run.Rules); a.baseline.RulesHash != rules {
		a.baseline.RulesHash = rules
		a.remarks = append(a.remarks, "Took in the changed compare rules, for every case of the baseline.")
	}
	return nil
}

func (a *acceptance) choose(run *reports.Run) ([]gate.Entry, error) {
	entries, err := gate.Entries(run.Results())
	if err != nil {
		return nil, err
	}
	if a.all {
		if !run.Complete || len(entries) < max(len(run.Cases), 1) {
			return nil, usererr.New("%s is incomplete, so --all would miss cases", run.Dir).Fix("Replay them again, or name each with --case")
		}
		return entries, nil
	}
	for _, id := range a.cases {
		if !slices.ContainsFunc(entries, func(e gate.Entry) bool { return e.Case == id }) {
			return nil, usererr.New("%s has no case %q", run.Dir, id).Fix("Check the id, or replay it with run --case. Nothing was changed")
		}
	}
	return slices.DeleteFunc(entries, func(e gate.Entry) bool { return !slices.Contains(a.cases, e.Case) }), nil
}

func (a *acceptance) take(entry gate.Entry) error {
	if entry.Verdict == differ.Error || entry.Verdict == differ.Invalid {
		a.unfit = append(a.unfit, fmt.Sprintf("case %s: %s", entry.Case, entry.Verdict))
		return nil
	}
	a.narrowed += a.baseline.Broad(entry)
	a.tellDroppedNotes(entry)
	entry = a.baseline.Carry(entry)
	open := slices.DeleteFunc(slices.Clone(entry.Findings), a.keeps)
	fingerprints := make([]string, len(open))
	for i, f := range open {
		fingerprints[i] = f.Fingerprint
	}
	if len(open) > 0 {
		if err := entry.Decide(a.review, a.allowCritical, fingerprints...); errors.Is(err, gate.ErrCritical) {
			a.noteCritical(entry.Case, open)
		} else if err != nil {
			return err
		}
	}
	a.taken, a.decided = a.taken+1, a.decided+len(open)
	return a.baseline.Put(entry)
}

// keeps reports whether a finding's review stands, so that repeating a command changes nothing.
func (a *acceptance) keeps(f gate.Finding) bool {
	same := f.Decision == a.review.Decision && (a.review.Note == "" || a.review.Note == f.Note)
	return same || a.all && f.Decision != ""
}

func (a *acceptance) noteCritical(id string, findings []gate.Finding) {
	for _, f := range findings {
		if f.Severity == differ.Critical {
			a.critical = append(a.critical, gate.Item{Case: id, Finding: f}.String())
		}
	}
}

// refusal is nil unless a case could not be accepted.
func (a *acceptance) refusal(consequence string) error {
	if len(a.unfit) == 0 {
		return nil
	}
	return fmt.Errorf("%w:%s\n%s. Mend the agent or the config, or list them in cases.skip", gate.ErrUnacceptable, listed(a.unfit), consequence)
}

// listed gives each of the first few items an indented line.
func listed(items []string) string {
	const few = 20
	var out strings.Builder
	for _, item := range items[:min(few, len(items))] {
		out.WriteString("\n  " + text.PrintableLine(item))
	}
	if len(items) > few {
		fmt.Fprintf(&out, "\n  and %d more", len(items)-few)
	}
	return out.String()
}

// tellDroppedNotes shows the notes on findings that the run no longer has, before they leave the baseline.
func (a *acceptance) tellDroppedNotes(fresh gate.Entry) {
	stored, _ := a.baseline.Entry(fresh.Case)
	for _, old := range stored.Findings {
		stays := slices.ContainsFunc(fresh.Findings, func(f gate.Finding) bool {
			return f.Fingerprint == old.Fingerprint || f.Former == old.Fingerprint
		})
		if old.Note != "" && !stays {
			a.remarks = append(a.remarks, fmt.Sprintf("Case %s no longer has its finding %s, so this note goes: %s", fresh.Case, old.Code, old.Note))
		}
	}
}
