package page

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// A review is what the page needs to keep decisions, beside each case's draft.
type review struct {
	// Key names the run in the browser's storage, which all local files may share.
	Key     string `json:"key"`
	Compare string `json:"compare"`
	Served  bool   `json:"served,omitempty"`
	// Baseline is as it was when the page was written.
	Baseline *gate.Baseline `json:"baseline,omitempty"`
}

func (p Page) reviewOf(cases []launch.Case) review {
	var drafts []gate.Entry
	for _, c := range cases {
		drafts = append(drafts, c.Entry)
	}
	compare := gate.HashRules(p.Rules)
	key := sha256.New()
	fmt.Fprintln(key, p.Manifest.Config, p.Manifest.SnapshotAt.UnixNano(), compare, drafts)
	return review{Key: fmt.Sprintf("%x", key.Sum(nil)[:12]), Compare: compare, Served: p.Served, Baseline: p.Launch.Baseline}
}

// A point is a finding as a thing to decide.
type point struct {
	Fingerprint string          `json:"fingerprint"`
	Code        recorder.Code   `json:"code"`
	Severity    differ.Severity `json:"severity"`
	// Message may be cut short. The trial has all of it.
	Message string `json:"message"`
	Trials  []int  `json:"trials"`

	order int
}

func pointsOf(result differ.Result) []point {
	var points []point
	for _, f := range result.Findings {
		points = append(points, point{
			Fingerprint: f.Fingerprint, Code: f.Code, Severity: f.Severity, Message: oneLine(f.Message, gistLength),
			order: kinds.ReadingOrder(f.Kind),
		})
	}
	return points
}

func mergePoints(trials []listTrial) []*point {
	var merged []*point
	seen := map[string]*point{}
	for _, trial := range trials {
		for _, p := range trial.findings {
			if seen[p.Fingerprint] == nil {
				seen[p.Fingerprint] = &p
				merged = append(merged, &p)
			}
			seen[p.Fingerprint].Trials = append(seen[p.Fingerprint].Trials, trial.Number)
		}
	}
	// The severities' names sort worst first.
	slices.SortStableFunc(merged, func(a, b *point) int { return cmp.Or(cmp.Compare(a.Severity, b.Severity), a.order-b.order) })
	return merged
}
