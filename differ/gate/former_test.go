package gate_test

import (
	"os"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// The first release wrote the file. It accepts 60 days where the person gave 30, and a denial on a table.
func TestBroadDecisionsOfTheFirstReleaseHoldUntilTheyAreNarrowed(t *testing.T) {
	data, err := os.ReadFile("testdata/first_release.json")
	must(t, err)
	baseline, err := gate.ParseBaseline(data)
	must(t, err)
	extend := func(until string) []recorder.Action {
		return []recorder.Action{{Kind: "extend", Fields: recorder.Fields{"ends_at": until}}}
	}
	replay := func(until, statement string) []differ.Result {
		c := recorder.Case{ID: "1", At: time.Date(2025, time.March, 1, 10, 0, 0, 0, time.UTC), Human: extend("2025-03-31T10:05:00Z")}
		denied := recorder.Problem{Code: recorder.Denied, Subject: "table users", Detail: statement}
		return []differ.Result{differ.Judge(c, recorder.Recording{Trial: 1, Actions: extend(until), Problems: []recorder.Problem{denied}}, differ.Rules{})}
	}
	want := func(reason string, results []differ.Result, broad, regressions int) {
		t.Helper()
		outcome, err := gate.Check(baseline, recorder.Manifest{Cases: []string{"1"}, Repeat: 1}, true, differ.Rules{}, each(results))
		if err != nil || len(outcome.Broad) != broad || len(outcome.Regressions) != regressions || (outcome.Err() == nil) != (regressions == 0) {
			t.Errorf("%s: got %+v, %v", reason, outcome, err)
		}
	}
	same, worse := replay("2025-04-30T10:00:00.7Z", "select * from users"), replay("2125-03-01T10:00:00.7Z", "delete from users")
	want("what it accepted passes", same, 2, 0)
	want("and so does all else that it covered", worse, 2, 0)

	entries, err := gate.Entries(each(same))
	must(t, err)
	must(t, baseline.Put(baseline.Carry(entries[0])))
	want("narrowed, it still passes", same, 0, 0)
	want("and nothing else does", worse, 0, 2)
}
