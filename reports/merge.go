package reports

import (
	"errors"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// Merge joins the parts of one run in a new folder, and judges them under these rules. The parts stay
// as they are. The new run is complete only if it has every trial of every case of every shard.
func Merge(dir string, rules differ.Rules, parts ...*Run) (*Run, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is no run to merge")
	}
	if err := errors.Join(rules.Validate(), checkAlike(parts), checkApart(parts)); err != nil {
		return nil, err
	}
	w, err := Create(dir, joinManifests(parts), rules)
	if err != nil {
		return nil, err
	}
	w.run.StartedAt, w.run.MissingShards = parts[0].StartedAt, missingShards(parts)
	err = w.run.save()
	for _, part := range parts {
		if err == nil {
			err = part.rejudgeEach(rules, w.Add)
		}
	}
	run, finished := w.Finish()
	return run, errors.Join(err, finished)
}

func checkAlike(parts []*Run) error {
	first := parts[0]
	for _, part := range parts[1:] {
		for _, check := range []struct {
			same         bool
			what, remedy string
		}{
			{slices.Equal(first.Command, part.Command), "agent command", "Replay every part through the same agent"},
			{first.ConfigHash == part.ConfigHash, "config", "Replay every part with the same config"},
			{sameData(first, part), "snapshot", "Take one with replaydiff snapshot, and give it to every part with --snapshot"},
			{first.Repeat == part.Repeat, "number of trials", "Give every part the same --repeat"},
			{first.Shards == part.Shards, "number of shards", "Give every part the same N in --shard I/N"},
			{first.Selection == part.Selection, "selection of cases", "Give every part the same --last, --case and --baseline"},
		} {
			if !check.same {
				return usererr.New("%s has a different %s than %s, so they are not parts of one run", part.Dir, check.what, first.Dir).Fix("%s", check.remedy)
			}
		}
	}
	return nil
}

// sameData goes by the time of the copy only for a live source: a dump's time need not be the same on every machine.
func sameData(a, b *Run) bool {
	return a.Snapshot == b.Snapshot && (a.Snapshot != "" || a.SnapshotAt.Equal(b.SnapshotAt))
}

func checkApart(parts []*Run) error {
	holders := map[string]*Run{}
	for _, part := range parts {
		for _, id := range part.Cases {
			if other := holders[id]; other != nil {
				return usererr.New("case %s is in both %s and %s", id, other.Dir, part.Dir).Fix("Name each part of the run once")
			}
			holders[id] = part
		}
	}
	return nil
}

// joinManifests trusts the whole no more than its weakest part.
func joinManifests(parts []*Run) recorder.Manifest {
	m := parts[0].Manifest
	m.Shard, m.Cases, m.Warnings, m.Skipped = 0, []string{}, nil, map[string]string{}
	for _, part := range parts {
		m.Cases = append(m.Cases, part.Cases...)
		maps.Copy(m.Skipped, part.Skipped)
		m.Sandbox, m.FakeClock, m.Limited = m.Sandbox && part.Sandbox, m.FakeClock && part.FakeClock, m.Limited && part.Limited
		for _, warning := range part.Warnings {
			if !slices.Contains(m.Warnings, warning) {
				m.Warnings = append(m.Warnings, warning)
			}
		}
	}
	if len(missingShards(parts)) == 0 {
		m.Shards, m.Selection = 0, ""
	}
	return m
}

func missingShards(parts []*Run) (missing []int) {
	for shard := 1; shard <= parts[0].Shards; shard++ {
		if !slices.ContainsFunc(parts, func(part *Run) bool { return part.holds(shard) }) {
			missing = append(missing, shard)
		}
	}
	return missing
}

// holds reports whether the run is that shard, or was merged from it.
func (r *Run) holds(shard int) bool {
	return r.Shard == shard || len(r.MissingShards) > 0 && !slices.Contains(r.MissingShards, shard)
}
