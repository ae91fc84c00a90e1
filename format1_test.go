package replaydiff_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/reports"
)

// format1 returns a copy of files that the first release wrote. They are never made again:
// when a test of them fails, users' files have stopped working, and it is the code that must change.
func format1(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	return dir
}

func openFormat1Run(t *testing.T, dir string) *reports.Run {
	run, err := reports.Open(filepath.Join(dir, "run"))
	check(t, err)
	return run
}

func TestFormat1RunOpensWhole(t *testing.T) {
	run := openFormat1Run(t, format1(t))
	wantFormat1Outcomes(t, run)
	wantAllOf(t, read(t, run.Dir, "run.json"), run)

	lines := strings.Split(read(t, run.Dir, "results.jsonl"), "\n")
	for result, err := range run.Results() {
		check(t, err)
		wantAllOf(t, lines[0], result)
		lines = lines[1:]
	}
	drills, err := run.Drills()
	check(t, err)
	wantAllOf(t, read(t, run.Dir, "drills.json"), map[string]any{"format": 1, "drills": drills})

	var audited struct {
		Format int           `json:"format"`
		Basis  string        `json:"basis"`
		Checks []audit.Check `json:"checks"`
	}
	check(t, json.Unmarshal([]byte(read(t, run.Dir, "audit.json")), &audited))
	wantAllOf(t, read(t, run.Dir, "audit.json"), audited)
}

func TestFormat1RunRenders(t *testing.T) {
	run := openFormat1Run(t, format1(t))
	check(t, run.Rejudge(run.Rules))
	wantFormat1Outcomes(t, run)
	for file, wants := range map[string][]string{ // a finding, a drill and a check
		"summary.md":  {"Refunded a different amount", "lost-reply", "stable-keys"},
		"junit.xml":   {"wrong_amount", "lost-reply", "stable-keys"},
		"report.html": {"</html>"}, // its data is compressed
	} {
		for _, want := range wants {
			if !strings.Contains(read(t, run.Dir, file), want) {
				t.Errorf("%s lacks %q", file, want)
			}
		}
	}
}

func TestFormat1BaselineGatesTheRun(t *testing.T) {
	dir := format1(t)
	run := openFormat1Run(t, dir)
	baseline := wantFormat1Pass(t, dir, run)
	wantAllOf(t, read(t, dir, "baseline.json"), baseline)

	baseline.Remove("2")
	outcome, err := run.Gate(baseline)
	check(t, err)
	if outcome.Status != gate.Failed {
		t.Errorf("the gate is %s without the decision on case 2, want it failed", outcome.Status)
	}
}

// The project has no source and no model provider, so only the snapshot and the cache can give these results.
func TestFormat1SnapshotReplaysFromTheModelCache(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	agent, err := os.Executable()
	check(t, err)
	t.Setenv("FORMAT1_AGENT", agent)
	dir := format1(t)
	j := replaydiff.Job{Dir: t.TempDir(), Options: replay.Options{
		Config: filepath.Join(dir, "replaydiff.yaml"), Snapshot: filepath.Join(dir, "snapshot"), Workers: 1,
	}}
	run, err := j.Do(t.Context())
	check(t, err)
	wantFormat1Outcomes(t, run)
	wantFormat1Pass(t, dir, run)
	stored := openFormat1Run(t, dir)
	if run.Snapshot != stored.Snapshot || run.Summary.Tokens != stored.Summary.Tokens {
		t.Errorf("got snapshot %s and %d tokens, want %s and %d", run.Snapshot, run.Summary.Tokens, stored.Snapshot, stored.Summary.Tokens)
	}
}

func wantFormat1Outcomes(t *testing.T, run *reports.Run) {
	t.Helper()
	got := map[string]string{}
	for result, err := range run.Results() {
		check(t, err)
		got[result.Case] = projecttest.Outcome(result)
	}
	// In case 2 the person refunded half, and the agent refunds all.
	want := map[string]string{"1": "match", "2": "differs wrong_amount", "3": "match"}
	if diff := cmp.Diff(want, got); diff != "" || !run.Complete {
		t.Errorf("complete is %t; outcomes (-want +got):\n%s", run.Complete, diff)
	}
}

func wantFormat1Pass(t *testing.T, dir string, run *reports.Run) *gate.Baseline {
	t.Helper()
	baseline, err := reports.ReadBaseline(filepath.Join(dir, "baseline.json"))
	check(t, err)
	outcome, err := run.Gate(baseline)
	check(t, err)
	if outcome.Err() != nil || outcome.Cases != 3 || len(outcome.KnownBugs) != 1 {
		t.Errorf("got %+v, want a pass on 3 cases with one known bug", outcome)
	}
	return baseline
}

// wantAllOf fails for each value of a stored text that was lost in reading it. New fields are welcome.
func wantAllOf(t *testing.T, stored string, opened any) {
	t.Helper()
	written, err := json.Marshal(opened)
	check(t, err)
	var before, after any
	check(t, json.Unmarshal([]byte(stored), &before))
	check(t, json.Unmarshal(written, &after))
	kept := leaves("", after, map[string]any{})
	for path, want := range leaves("", before, map[string]any{}) {
		if !reflect.DeepEqual(kept[path], want) {
			t.Errorf("%T: %s is %v, and was stored as %v", opened, path, kept[path], want)
		}
	}
}

func leaves(path string, value any, found map[string]any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			leaves(path+"."+name, member, found)
		}
	case []any:
		for i, item := range value {
			leaves(fmt.Sprintf("%s[%d]", path, i), item, found)
		}
	default:
		found[path] = value
	}
	return found
}
