package gate

import "slices"

// narrowed returns a case's entry with each decision of the first release moved to the fingerprints
// that its finding has now. It counts the trials that pass only by such a decision, for each finding.
func (all trials) narrowed(before Entry) (Entry, map[Finding]int) {
	reviews, broad, replaced := before.reviews(), map[Finding]int{}, map[string]bool{}
	shown := map[string]bool{}
	var moved []Finding
	for _, t := range all {
		for _, f := range t.Findings {
			_, known := reviews[f.Fingerprint]
			review, formerly := reviews[f.Former]
			shown[f.Fingerprint] = true
			if known || !formerly {
				continue
			}
			replaced[f.Former] = true
			f.Former, f.Review = "", review
			if moved = append(moved, f); review.Decision != "" {
				broad[f]++
			}
		}
		if t.Escalated && before.Escalated && len(before.HandOff) == 0 && len(t.HandOff) > 0 {
			broad[handOff]++
		}
	}
	kept := slices.DeleteFunc(before.Findings, func(f Finding) bool { return replaced[f.Fingerprint] && !shown[f.Fingerprint] })
	before.Findings = slices.Concat(kept, moved)
	return before, broad
}

// Broad counts the decisions on a case that a fresh entry would narrow.
func (b *Baseline) Broad(fresh Entry) int {
	before, _ := b.Entry(fresh.Case)
	_, broad := trials{{Entry: fresh}}.narrowed(before)
	return len(broad)
}
