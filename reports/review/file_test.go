package review_test

import (
	"net/http"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

// TestProcessesLoseNoDecision has two servers save 500 decisions each, one at a time, while accept saves 20 more.
func TestProcessesLoseNoDecision(t *testing.T) {
	needs.Time(t)
	const each, accepted = 500, 20
	var ids []string
	for i := range 2*each + accepted {
		ids = append(ids, strconv.Itoa(i))
	}
	folder, err := reports.Create(t.TempDir(), recorder.Manifest{Cases: ids, Repeat: 1}, differ.Rules{})
	check(t, err)
	for _, id := range ids {
		check(t, folder.Add(differ.Judge(recorder.Case{ID: id}, recorder.Recording{Trial: 1}, differ.Rules{})))
	}
	run, err := folder.Finish()
	check(t, err)
	drafts, err := gate.Entries(run.Results())
	check(t, err)

	cli, baseline := program(projecttest.Binary(t)), filepath.Join(t.TempDir(), "baseline.json")
	var servers sync.WaitGroup
	defer servers.Wait()
	for _, share := range [][]gate.Entry{drafts[:each], drafts[each : 2*each]} {
		s := sample{url: cli.serve(t, run.Dir, baseline)}
		servers.Go(func() {
			for _, entry := range share {
				s.patch(t, editOf(put(entry)), http.StatusOK, "")
			}
		})
	}
	for _, entry := range drafts[2*each:] {
		cli.run(t, 0, "accept", run.Dir, "--baseline", baseline, "--author", "reviewer", "--case", entry.Case)
	}
	servers.Wait()
	if got := len(sample{baseline: baseline}.read(t).Cases); got != len(ids) {
		t.Errorf("the baseline holds %d of %d decisions", got, len(ids))
	}
}
