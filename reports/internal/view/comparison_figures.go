package view

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/comparison"
)

func shifts(s comparison.Summary) []Shift {
	before, after := s.Before, s.After
	all := []Shift{
		countShift(Sprintf("Cases that match, of %d", s.Compared), before.Matching, after.Matching, Clear, Stop),
		countShift("Cases with a critical finding", before.Critical, after.Critical, Stop, Clear),
	}
	if before.HandedOff+after.HandedOff > 0 {
		all = append(all, countShift("Cases handed off", before.HandedOff, after.HandedOff, "", ""))
	}
	all = slices.Concat(all, moneyShifts("Overpaid", before.Overpaid, after.Overpaid), moneyShifts("Underpaid", before.Underpaid, after.Underpaid))
	if before.Tokens+after.Tokens > 0 {
		all = append(all, costShift("Tokens a case (mean)", before.Tokens, after.Tokens, func(n float64) string { return Sprintf("%.0f", n) }))
	}
	if before.Millis+after.Millis > 0 {
		all = append(all, costShift("Time a case (median)", before.Millis, after.Millis, timeTaken))
	}
	return all
}

// signed gives a difference its sign, and the tone of its direction.
func signed(difference int64, size string, up, down Tone) (string, Tone) {
	switch {
	case difference > 0:
		return "+" + size, up
	case difference < 0:
		return "−" + size, down
	}
	return "none", ""
}

func countShift(name string, before, after int, up, down Tone) Shift {
	s := Shift{Name: name, Before: Sprintf("%d", before), After: Sprintf("%d", after)}
	s.Change, s.Tone = signed(int64(after-before), Sprintf("%d", max(after-before, before-after)), up, down)
	return s
}

func moneyShifts(name string, before, after recorder.Amounts) (all []Shift) {
	currencies := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(currencies)
	for _, currency := range slices.Compact(currencies) {
		was, is := before[currency], after[currency]
		s := Shift{Name: name, Before: recorder.FormatMoney(was, currency), After: recorder.FormatMoney(is, currency)}
		s.Change, s.Tone = signed(is-was, recorder.FormatMoney(max(is-was, was-is), currency), Stop, Clear)
		all = append(all, s)
	}
	if all == nil {
		return []Shift{{Name: name, Before: "nothing", After: "nothing", Change: "none"}}
	}
	return all
}

func costShift(name string, before, after float64, write func(float64) string) Shift {
	s := Shift{Name: name, Before: write(before), After: write(after), Change: "+" + write(after)}
	if before > 0 {
		percent := math.Round(100 * (after - before) / before)
		s.Change, _ = signed(int64(percent), Sprintf("%.0f%%", math.Abs(percent)), "", "")
	}
	return s
}

func timeTaken(millis float64) string {
	if millis < 1000 {
		return Sprintf("%.0f ms", millis)
	}
	return Sprintf("%.1f s", millis/1000)
}

func runsCompared(before, after comparison.Run) (facts []Shift) {
	add := func(name string, value func(comparison.Run) string) {
		if was, is := value(before), value(after); was+is != "" {
			facts = append(facts, Shift{Name: name, Before: cmp.Or(was, "none"), After: cmp.Or(is, "none")})
		}
	}
	add("Folder", func(r comparison.Run) string { return r.Dir })
	add("Agent", func(r comparison.Run) string { return strings.Join(r.Manifest.Command, " ") })
	add("Started", func(r comparison.Run) string { return moment(r.StartedAt) })
	add("Cases", func(r comparison.Run) string {
		return Sprintf("%d, with %s of each", len(r.Manifest.Cases), Count(max(r.Manifest.Repeat, 1), "trial"))
	})
	add("Data", func(r comparison.Run) string {
		if m := r.Manifest; m.Snapshot == "" && !m.SnapshotAt.IsZero() {
			return "copied " + moment(m.SnapshotAt)
		}
		return Sprintf("%.12s", r.Manifest.Snapshot)
	})
	add("Config", func(r comparison.Run) string { return Sprintf("%.12s", r.Manifest.ConfigHash) })
	return facts
}
