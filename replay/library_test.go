package replay_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

func TestLibraryProject(t *testing.T) {
	t.Parallel()
	needs.Program(t, "psql")
	run := projecttest.Replay(t, replay.Options{Config: filepath.Join("testdata", "library", "replaydiff.yaml"), Workers: 2})

	var got []string
	for _, result := range run.Results {
		line := []string{result.Case[len(result.Case)-1:], projecttest.Outcome(result)}
		for _, action := range result.Agent {
			line = append(line, action.Kind)
		}
		got = append(got, strings.Join(line, " "))
	}
	want := []string{
		"5 match",
		"4 differs wrong_value db.lending.loans.update", // the librarian gave four weeks
		"3 match db.lending.loans.update",
		"2 match db.lending.fines.insert", // in UTC it would be a day later
		"1 match db.lending.loans.update",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("results (-want +got):\n%s\n%+v", diff, run.Results)
	}
	if f := run.Results[1].Findings[0]; f.Field != "due" || f.Human != "2023-06-29" || f.Agent != "2023-06-15" {
		t.Errorf("got the finding %+v, want one on the due date", f)
	}
	coverage := []recorder.Coverage{
		{Table: "lending.fines", Rewind: recorder.Trimmed},
		{Table: "lending.loans", Rewind: recorder.Exact},
		{Table: "lending.members", Rewind: recorder.Exact},
		{Table: "lending.requests", Rewind: recorder.AsToday},
	}
	if diff := cmp.Diff(coverage, run.Manifest.Coverage); diff != "" {
		t.Errorf("coverage (-want +got):\n%s", diff)
	}
	if m := run.Manifest; len(m.Warnings)+len(m.NotLeakChecked) > 0 {
		t.Errorf("got warnings %q and unchecked sources %v", m.Warnings, m.NotLeakChecked)
	}
}
