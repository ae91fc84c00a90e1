package reports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

// shardOf gives one of three parts of the shop's run.
func shardOf(t *testing.T, number int, changes ...func(*recorder.Manifest)) *reports.Run {
	results := shopResults()[3*number-3 : 3*number]
	m := manifestOf(results...)
	m.Shard, m.Shards = number, 3
	for _, change := range changes {
		change(&m)
	}
	return stored(t, m, results...)
}

func merged(t *testing.T, parts ...*reports.Run) *reports.Run {
	t.Helper()
	run, err := reports.Merge(t.TempDir(), differ.Rules{}, parts...)
	succeed(t, err)
	return reopened(t, run.Dir)
}

func TestMergedShardsEqualAnUnbrokenRun(t *testing.T) {
	want := whole(t, shopResults()...)
	sandboxed := func(m *recorder.Manifest) { m.Sandbox = true }
	for reason, got := range map[string]*reports.Run{
		"in any order, and one sandbox is not all": merged(t, shardOf(t, 3, sandboxed), shardOf(t, 1), shardOf(t, 2)),
		"in two steps": merged(t, merged(t, shardOf(t, 1), shardOf(t, 3)), shardOf(t, 2)),
	} {
		if diff := cmp.Diff(printed(t, want), printed(t, got)); diff != "" || !got.Complete {
			t.Errorf("%s: complete = %t (-want +got):\n%s", reason, got.Complete, diff)
		}
	}
}

func TestAMergeThatLacksAnythingStaysIncomplete(t *testing.T) {
	cutShort := func(m *recorder.Manifest) { m.Cases = append(m.Cases, "11") }
	for says, run := range map[string]*reports.Run{
		"it lacks [2]":    merged(t, shardOf(t, 1), shardOf(t, 3)),
		"it lacks [1 3]":  merged(t, shardOf(t, 2)),
		"9 of 10 results": merged(t, shardOf(t, 1), shardOf(t, 2, cutShort), shardOf(t, 3)),
	} {
		succeed(t, run.Rejudge(run.Rules))
		if run.Complete || !strings.Contains(printed(t, run), says) {
			t.Errorf("complete = %t, want a summary that says %q:\n%s", run.Complete, says, printed(t, run))
		}
	}
}

func TestMergeRefusesPartsOfDifferentRuns(t *testing.T) {
	first := shardOf(t, 1)
	for says, change := range map[string]func(*recorder.Manifest){
		"different config":           func(m *recorder.Manifest) { m.ConfigHash = "c2" },
		"different agent command":    func(m *recorder.Manifest) { m.Command = []string{"./agent", "--new"} },
		"different snapshot":         func(m *recorder.Manifest) { m.SnapshotAt = m.SnapshotAt.Add(time.Second) },
		"different number of trials": func(m *recorder.Manifest) { m.Repeat = 2 },
		"different number of shards": func(m *recorder.Manifest) { m.Shards = 2 },
		"case 1 is in both":          func(m *recorder.Manifest) { m.Cases[0] = "1" },
	} {
		dir := filepath.Join(t.TempDir(), "merged")
		_, err := reports.Merge(dir, differ.Rules{}, first, shardOf(t, 2, change))
		refused(t, err, says)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: a folder was left behind", says)
		}
	}
}
