package launch

import (
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
)

// A standing is how one case stands against a baseline. Its code is the gravest that applies, if any does.
type standing struct {
	code         Code
	isNew, fixed bool
}

func (c Case) against(baseline *gate.Baseline) (s standing) {
	before, reviewed := baseline.Entry(c.Entry.Case)
	now := baseline.Carry(c.Entry)
	has := func(severity differ.Severity, decision gate.Decision) bool {
		return slices.ContainsFunc(now.Findings, func(f gate.Finding) bool { return f.Severity == severity && f.Decision == decision })
	}
	openSure := slices.ContainsFunc(now.Findings, func(f gate.Finding) bool { return f.Decision == "" && slices.Contains(c.Critical, f.Fingerprint) })
	open := has(differ.Critical, "") || has(differ.Major, "") || !before.CoversHandOff(now) || now.Verdict == differ.Error
	changed := reviewed && before.HumanHash != now.HumanHash
	if now.Verdict != differ.Invalid && !changed {
		s.isNew, s.fixed = open, !open && lostAny(before, c.Entry)
	}
	switch {
	case openSure:
		s.code = Critical
	case has(differ.Critical, gate.KnownBug):
		s.code = KnownCritical
	case now.Verdict == differ.Error || now.Verdict == differ.Invalid: // no decision helps, and the run's reasons name it
	case changed:
		s.code = HumanChanged
	case c.Doubtful && (open || !reviewed):
		s.code = Doubtful
	case open:
		s.code = Undecided
	case !reviewed:
		s.code = Unread
	}
	return s
}

func lostAny(before, now gate.Entry) bool {
	return before.Escalated && !now.Escalated || slices.ContainsFunc(before.Findings, func(old gate.Finding) bool {
		remains := func(f gate.Finding) bool { return f.Fingerprint == old.Fingerprint || f.Former == old.Fingerprint }
		return old.Severity != differ.Note && !slices.ContainsFunc(now.Findings, remains)
	})
}
