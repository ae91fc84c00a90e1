package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// These stand beside a trial's findings. No decision can cover them.
var (
	handOff = Finding{Code: Escalated, Severity: differ.Major}
	crash   = Finding{Code: recorder.AgentError, Severity: differ.Major}
)

func (o *Outcome) checkCase(baseline *Baseline, all trials) {
	now := all.merged()
	before, reviewed := baseline.Entry(now.Case)
	if !reviewed {
		o.Unreviewed++
	}
	switch {
	case slices.Index(worstFirst, now.Verdict) <= 0: // invalid, or a verdict that we do not know
		o.obstruct(InvalidCase, now.Case)
		return
	case reviewed && before.HumanHash != now.HumanHash:
		o.obstruct(HumanChanged, now.Case)
		return
	}

	before, broad := all.narrowed(before)
	o.Broad = append(o.Broad, all.items(broad)...)
	news, affected := all.news(before)
	for _, item := range all.items(news) {
		if item.Severity == differ.Critical || 2*affected >= len(all) {
			o.Regressions = append(o.Regressions, item)
		} else {
			o.Flaky = append(o.Flaky, item)
		}
	}
	bugs, gone := all.olds(before)
	o.KnownBugs = append(o.KnownBugs, all.items(bugs)...)
	if affected == 0 { // else a finding may only have changed, or the agent never got that far
		o.Fixed = append(o.Fixed, all.items(gone)...)
	}
}

// news counts the trials that have each new thing, and those that have any.
func (all trials) news(before Entry) (shown map[Finding]int, affected int) {
	shown, reviews := map[Finding]int{}, before.reviews()
	for _, t := range all {
		news := slices.DeleteFunc(slices.Clone(t.Findings), func(f Finding) bool {
			return f.Severity == differ.Note || reviews[f.Fingerprint].Decision != "" && !f.isError()
		})
		if !before.CoversHandOff(t.Entry) {
			news = append(news, handOff)
		}
		if t.Verdict == differ.Error && !slices.ContainsFunc(news, Finding.isError) {
			news = append(news, crash)
		}
		for _, f := range news {
			f.Former = ""
			shown[f]++
		}
		affected += min(len(news), 1)
	}
	return shown, affected
}

// olds counts the trials that have each known bug, and finds what no trial has any more.
func (all trials) olds(before Entry) (bugs, gone map[Finding]int) {
	shown, escalated := map[string]int{}, false
	for _, t := range all {
		escalated = escalated || t.Escalated
		for _, f := range t.Findings {
			shown[f.Fingerprint]++
		}
	}
	bugs, gone = map[Finding]int{}, map[Finding]int{}
	for _, f := range before.Findings {
		if n := shown[f.Fingerprint]; n > 0 && f.Decision == KnownBug {
			bugs[f] = n
		} else if n == 0 && f.Severity != differ.Note {
			gone[f] = 0
		}
	}
	if before.Escalated && !escalated {
		gone[handOff] = 0
	}
	return bugs, gone
}

func (all trials) items(shown map[Finding]int) (items []Item) {
	for _, f := range slices.SortedFunc(maps.Keys(shown), byWeight) {
		items = append(items, Item{Case: all[0].Case, Finding: f, Shown: shown[f], Trials: len(all)})
	}
	return items
}

func (f Finding) isError() bool { return f.Code == recorder.AgentError || f.Code == recorder.Timeout }

// byWeight relies on the severities' names: critical, major, note.
func byWeight(x, y Finding) int {
	return cmp.Or(cmp.Compare(x.Severity, y.Severity), cmp.Compare(x.Code, y.Code), cmp.Compare(x.Kind, y.Kind), byFingerprint(x, y))
}
