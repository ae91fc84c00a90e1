package replay

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/shard"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
)

const (
	maxRepeat = 1_000
	maxShards = 1_000
	startAnew = "or start a new run, without --resume and in another folder"
)

func (o Options) check() error {
	switch {
	case min(o.Last, o.Repeat, o.Workers) < 0:
		return errors.New("the numbers of cases, trials and workers cannot be negative")
	case o.Last > config.MaxCases:
		return usererr.New("--last is %d, and a run is limited to 100,000 cases", o.Last).Fix("Ask for fewer")
	case o.Repeat > maxRepeat:
		return usererr.New("--repeat is %d, and a case is limited to 1,000 trials", o.Repeat).Fix("Ask for fewer")
	case (o.Shard != 0 || o.Shards != 0) && (o.Shard < 1 || o.Shard > o.Shards || o.Shards > maxShards):
		return usererr.New("there is no shard %d of %d", o.Shard, o.Shards).Fix("Number them from 1 to N, with N at most 1,000")
	}
	return nil
}

func (o Options) selection(cfg *config.Config) history.Selection {
	if o.Resume != nil && len(o.Resume.Cases) > 0 {
		return history.Selection{Named: o.Resume.Cases}
	}
	selection := history.Selection{Last: o.Last, Named: o.Cases, Wanted: o.Reviewed}
	if len(o.Cases)+len(o.Reviewed) == 0 {
		selection.Last = cmp.Or(o.Last, cfg.Cases.Last)
	}
	return selection
}

// checkResumable refuses, before anything is copied, whatever would make one run out of two different ones.
func (r *Replay) checkResumable(o Options, snapshot string) error {
	old := o.Resume
	if old == nil {
		return nil
	}
	inShard := slices.DeleteFunc(slices.Clone(o.Cases), func(id string) bool { return !shard.Holds(old.Shard, old.Shards, id) })
	for _, check := range []struct {
		same         bool
		what, remedy string
	}{
		{slices.Equal(old.Command, r.config.Agent.Command), "agent command", "Put the command back"},
		{old.ConfigHash == r.config.Hash, "config", "Put the config and its setup files back (only compare may change)"},
		{old.Snapshot == snapshot, "snapshot", "Give it the same --snapshot, or the same dump, imports and mask secret"},
		{o.Repeat == 0 || o.Repeat == old.Repeat, "--repeat", "Leave the flag out"},
		{o.Last == 0 || o.Last == old.Last, "--last", "Leave the flag out"},
		{o.Shards == 0 || o.Shard == old.Shard && o.Shards == old.Shards, "--shard", "Leave the flag out"},
		{!slices.ContainsFunc(inShard, func(id string) bool { return !slices.Contains(old.Cases, id) }), "--case", "Leave the flag out"},
	} {
		if !check.same {
			return usererr.New("the run cannot be resumed: it was started with a different %s", check.what).Fix("%s, %s", check.remedy, startAnew)
		}
	}
	return nil
}

// plan narrows the selected cases to this run's own.
func (r *Replay) plan(o Options) error {
	m := &r.manifest
	m.Last, m.Shard, m.Shards = o.Last, o.Shard, o.Shards
	if m.Shards > 0 {
		m.Selection = digest(m.Cases)
	}
	m.Cases = slices.DeleteFunc(m.Cases, func(id string) bool { return !shard.Holds(m.Shard, m.Shards, id) })
	if o.Resume != nil {
		m.Cases = o.Resume.Cases
	}
	own := make(map[string]bool, len(m.Cases))
	for _, id := range m.Cases {
		own[id] = true
	}
	r.cases = slices.DeleteFunc(slices.Clone(r.template.History.Cases), func(c *history.Case) bool { return !own[c.ID] })
	if m.Snapshot == "" {
		m.History = digestHistory(r.cases)
	}
	if o.Resume != nil {
		return r.carryOn(*o.Resume)
	}
	if m.Shards > 1 && m.Snapshot == "" {
		m.Warnings = append(m.Warnings, "This shard copied the live source for itself, so it cannot be merged. Give every shard one --snapshot.")
	}
	return nil
}

// carryOn keeps the earlier manifest, and trusts the whole run no more than its weakest part.
func (r *Replay) carryOn(m recorder.Manifest) error {
	now := r.manifest
	if now.History != m.History {
		return usererr.New("the run cannot be resumed: its cases, or what people did on them, have changed in the source").
			Fix("Start a new run. One from replaydiff snapshot can always be resumed")
	}
	warnings := now.Warnings
	if now.Snapshot == "" && !now.SnapshotAt.Equal(m.SnapshotAt) {
		warnings = append(warnings, fmt.Sprintf("The run was resumed on a new copy of the live source, taken at %s. "+
			"Its cases and the human's actions were the same; other rows may have changed.", now.SnapshotAt.UTC().Format(time.RFC3339)))
	}
	if now.Postgres != m.Postgres {
		warnings = append(warnings, fmt.Sprintf("The run was started on PostgreSQL %s, and resumed on %s.", m.Postgres, now.Postgres))
	}
	for _, warning := range warnings {
		if !slices.Contains(m.Warnings, warning) {
			m.Warnings = append(slices.Clip(m.Warnings), warning)
		}
	}
	m.Sandbox, m.FakeClock = m.Sandbox && now.Sandbox, m.FakeClock && now.FakeClock
	r.manifest = m
	return nil
}

// digestHistory ignores the order of a case's actions, which a query need not keep.
func digestHistory(cases []*history.Case) string {
	sums := make([]string, len(cases))
	for i, c := range cases {
		actions := make([]string, len(c.Human))
		for j, action := range c.Human {
			actions[j] = digest(action)
		}
		slices.Sort(actions)
		sums[i] = digest([]any{c.ID, c.At.UnixMicro(), c.Input, actions})
	}
	return digest(sums)
}

func digest(value any) string {
	text, _ := json.Marshal(value) // these values came from JSON
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
