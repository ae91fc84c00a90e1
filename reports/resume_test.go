package reports_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

func TestARunThatWasKilledAsItBeganLeavesTheFolderFree(t *testing.T) {
	dir := t.TempDir()
	succeed(t, os.WriteFile(filepath.Join(dir, "results.jsonl"), nil, 0o600))
	results := shopResults()
	run, err := begin(t, dir, manifestOf(results...), results...).Finish()
	succeed(t, err)
	if !run.Complete {
		t.Error("the run is incomplete")
	}
}

func TestAResumedRunIsClaimedAndUngatedUntilItsEnd(t *testing.T) {
	results := shopResults()[:2]
	run := stored(t, manifestOf(results...), results[0])
	_, err := run.Gate(baselineOf(t, results...))
	succeed(t, err)

	claim, err := reports.Reopen(run.Dir)
	succeed(t, err)
	refused(t, run.Rejudge(run.Rules), "still being written")
	w, err := claim.Resume(run.Manifest, run.Rules)
	succeed(t, err)
	succeed(t, claim.Close())
	refused(t, run.Rejudge(run.Rules), "still being written")
	if _, err := os.Stat(filepath.Join(run.Dir, "summary.md")); err == nil || reopened(t, run.Dir).Gated != nil {
		t.Error("the earlier outcome is still there")
	}
	if !w.Has("1", 1) || w.Has("2", 1) || w.Has("1", 2) {
		t.Error("want only trial 1 of case 1 to be done")
	}

	succeed(t, w.Add(results[1]))
	run, err = w.Finish()
	succeed(t, err)
	if got, want := printed(t, run), printed(t, whole(t, results...)); got != want {
		t.Errorf("got:\n%s\nwant that of an unbroken run:\n%s", got, want)
	}
}

func TestShardsAreKnownByTheirSnapshotAndSelection(t *testing.T) {
	of := func(number int, snapshot, selection string) *reports.Run {
		return shardOf(t, number, func(m *recorder.Manifest) {
			m.Snapshot, m.Selection = snapshot, selection
			m.SnapshotAt = m.SnapshotAt.Add(time.Duration(number) * time.Hour) // each machine fetched the dump at another time
		})
	}
	if !merged(t, of(1, "a", "x"), of(2, "a", "x"), of(3, "a", "x")).Complete {
		t.Error("the merge is incomplete")
	}
	for says, other := range map[string]*reports.Run{"different snapshot": of(2, "b", "x"), "different selection": of(2, "a", "y")} {
		_, err := reports.Merge(t.TempDir(), differ.Rules{}, of(1, "a", "x"), other)
		refused(t, err, says)
	}
}
