package comparison

import (
	"reflect"
	"slices"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Caution is a way in which the two runs are not alike.
type Caution string

// The cautions.
const (
	OneRun           Caution = "one_run"
	BeforeIncomplete Caution = "before_incomplete"
	AfterIncomplete  Caution = "after_incomplete"
	Shard            Caution = "shard"
	OtherData        Caution = "other_data"
	OtherRules       Caution = "other_rules"
	OtherJudge       Caution = "other_judge"
	JudgedAnew       Caution = "judged_anew"
	FirstRelease     Caution = "first_release"
	OtherConfig      Caution = "other_config"
	OtherGuards      Caution = "other_guards"
	OtherPast        Caution = "other_past"
	OtherRepeat      Caution = "other_repeat"
	OtherWorkers     Caution = "other_workers"
)

func (c Comparison) cautions() []Caution {
	a, b := c.Before.Manifest, c.After.Manifest
	otherRules := gate.HashRules(c.Before.Rules) != gate.HashRules(c.After.Rules)
	found := []Caution{}
	for _, check := range []struct {
		caution Caution
		applies bool
	}{
		{OneRun, c.Before.StartedAt.Equal(c.After.StartedAt)},
		{BeforeIncomplete, !c.Before.Complete},
		{AfterIncomplete, !c.After.Complete},
		{Shard, a.Shards > 1 || b.Shards > 1},
		{OtherData, a.Snapshot != b.Snapshot || a.Snapshot == "" && !a.SnapshotAt.Equal(b.SnapshotAt)},
		{OtherRules, otherRules},
		{OtherJudge, c.After.Rules.Judge != nil && !reflect.DeepEqual(c.Before.Rules.Judge, c.After.Rules.Judge)},
		{JudgedAnew, !otherRules && c.anyTrial(func(t trial) bool { return t.judgedAnew })},
		{FirstRelease, c.anyTrial(func(t trial) bool { return t.firstRelease })},
		// The hash covers the agent's command, which is what two runs are meant to differ in.
		{OtherConfig, a.ConfigHash != b.ConfigHash && slices.Equal(a.Command, b.Command)},
		{OtherGuards, a.Sandbox != b.Sandbox || !reflect.DeepEqual(a.Limits, b.Limits) || !reflect.DeepEqual(a.Role, b.Role)},
		{OtherPast, a.FakeClock != b.FakeClock || rewoundOtherwise(a.Coverage, b.Coverage)},
		{OtherRepeat, max(a.Repeat, 1) != max(b.Repeat, 1)},
		{OtherWorkers, a.Workers != b.Workers},
	} {
		if check.applies {
			found = append(found, check.caution)
		}
	}
	return found
}

func (c Comparison) anyTrial(test func(trial) bool) bool {
	return slices.ContainsFunc(c.Cases, func(each Case) bool { return each.Before.any(test) || each.After.any(test) })
}

func rewoundOtherwise(before, after []recorder.Coverage) bool {
	rewinds := map[string]recorder.Rewind{}
	for _, table := range before {
		rewinds[table.Table] = table.Rewind
	}
	return slices.ContainsFunc(after, func(table recorder.Coverage) bool {
		was, known := rewinds[table.Table]
		return known && was != table.Rewind
	})
}
