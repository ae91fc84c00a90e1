package reports

import (
	"errors"
	"slices"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/shard"
)

// GateShard is [Run.Gate] for one shard, which answers only for its own part of the baseline.
func (r *Run) GateShard(baseline *gate.Baseline) (gate.Outcome, error) {
	part, manifest := *baseline, r.Manifest
	part.Cases = slices.DeleteFunc(slices.Clone(part.Cases), func(e gate.Entry) bool { return !shard.Holds(r.Shard, r.Shards, e.Case) })
	if len(part.Cases) == 0 { // which is not to say that there is no baseline
		part, manifest.Limited = *baseline, true
	}
	outcome, err := gate.Check(&part, manifest, r.Complete, r.Rules, r.Results())
	if err != nil {
		return outcome, err
	}
	if len(r.Cases) == 0 && len(outcome.Obstacles) == 1 && outcome.Obstacles[0].Reason == gate.NoCases {
		outcome.Status, outcome.Obstacles = gate.Passed, nil
	}
	r.Gated, r.baseline = &outcome, baseline
	return outcome, errors.Join(r.save(), r.renderSummaries())
}
