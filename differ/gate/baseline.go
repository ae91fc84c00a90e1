// Package gate keeps what reviewers decided about a run's cases, and judges later runs by it.
// It does no I/O.
//
// [Entries] turns a run's results into undecided entries, [Entry.Decide] records decisions,
// and [Baseline.Put] stores an entry. [Check] is the gate.
package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
)

// A Baseline holds the reviewed cases. It holds no message text or address, so a team can commit it.
type Baseline struct {
	Format int `json:"format"`
	// RulesHash is the [HashRules] of the compare rules under which the cases were reviewed.
	RulesHash string `json:"compare"`
	// Cases are sorted by id, as text.
	Cases []Entry `json:"cases"`
}

// NewBaseline returns a baseline that has no cases yet.
func NewBaseline(rules differ.Rules) *Baseline {
	return &Baseline{Format: format, RulesHash: HashRules(rules), Cases: []Entry{}}
}

// IDs returns the ids of the reviewed cases.
func (b *Baseline) IDs() []string {
	ids := make([]string, len(b.Cases))
	for i, entry := range b.Cases {
		ids[i] = entry.Case
	}
	return ids
}

// Entry returns a copy of a case's entry, and whether there is one.
func (b *Baseline) Entry(id string) (Entry, bool) {
	i, found := b.find(id)
	if !found {
		return Entry{}, false
	}
	return b.Cases[i].clone(), true
}

// Carry returns a fresh entry with the decisions that the baseline already has for its findings.
// A broad decision of the first release passes to the narrower fingerprint.
func (b *Baseline) Carry(fresh Entry) Entry {
	old, _ := b.Entry(fresh.Case)
	reviews := old.reviews()
	fresh = fresh.clone()
	for i, f := range fresh.Findings {
		review, known := reviews[f.Fingerprint]
		if !known {
			review = reviews[f.Former]
		}
		fresh.Findings[i].Review, fresh.Findings[i].Former = review, ""
	}
	return fresh
}

// Put marks a case as reviewed, in place of its earlier entry. It refuses errors and invalid cases.
// A finding that has no decision still fails the gate.
func (b *Baseline) Put(entry Entry) error {
	if err := entry.validate(); err != nil {
		return fmt.Errorf("case %s: %w", entry.Case, err)
	}
	entry = entry.clone()
	for i := range entry.Findings {
		entry.Findings[i].Former = ""
	}
	slices.SortFunc(entry.Findings, byFingerprint)
	if i, found := b.find(entry.Case); found {
		b.Cases[i] = entry
	} else {
		b.Cases = slices.Insert(b.Cases, i, entry)
	}
	return nil
}

// Remove takes a case out, and reports whether it was there.
func (b *Baseline) Remove(id string) bool {
	i, found := b.find(id)
	if found {
		b.Cases = slices.Delete(b.Cases, i, i+1)
	}
	return found
}

func (b *Baseline) find(id string) (int, bool) {
	return slices.BinarySearchFunc(b.Cases, id, func(e Entry, id string) int { return cmp.Compare(e.Case, id) })
}
