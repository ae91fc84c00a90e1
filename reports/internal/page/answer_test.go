package page_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
)

// follow clicks the overview's link to a filter, and wants these cases listed.
func follow(t *testing.T, tab *browsertest.Tab, filter string, ids ...string) {
	t.Helper()
	tab.Click(fmt.Sprintf(`#overview a[href="#show=%s"]`, filter))
	tab.Wait(fmt.Sprintf(`document.querySelector("#show").value === %q`, filter))
	wantTexts(t, tab, ".row .id", ids...)
}

func testRepeats(t *testing.T, tab *browsertest.Tab) {
	var replays []replay
	for i, cents := range [][]json.Number{{"500", "7", "1"}, {"800", "800", "800"}, {"900", "900", "900"}} {
		for number, amount := range cents {
			r := refunded(i + 1)
			r.Trial, r.Human[0].Fields["amount"], r.Actions[0].Fields["amount"] = number+1, json.Number("900"), amount
			replays = append(replays, r)
		}
	}
	openFresh(t, tab, judged(replays), "")
	wantTexts(t, tab, ".tally strong", "2", "0", "0", "0", "1")
	wantTexts(t, tab, ".money td", "–", "EUR 9.99") // 8.99 and 1.00: each case's worst trial, once
	wantTexts(t, tab, ".repeats a", "1 unstable case")
	follow(t, tab, "match", "3")
	follow(t, tab, "unstable", "1")
}

// baselineOf takes in the replays, with their findings as known bugs.
func baselineOf(t *testing.T, replays ...replay) *gate.Baseline {
	t.Helper()
	drafts, err := gate.Entries(judged(replays).Results)
	if err != nil {
		t.Fatal(err)
	}
	baseline := gate.NewBaseline(differ.Rules{})
	for _, draft := range drafts {
		if draft.Decide(gate.Review{Decision: gate.KnownBug}, true) != nil || baseline.Put(draft) != nil {
			t.Fatalf("case %s was not stored", draft.Case)
		}
	}
	return baseline
}

func testNewAndFixed(t *testing.T, tab *browsertest.Tab) {
	flawed := inDutch(3)
	d := judged([]replay{refunded(1), flawed[1], flawed[2]})
	d.Launch.Baseline = baselineOf(t, flawed[0], refunded(2), flawed[2])
	openFresh(t, tab, d, "")
	wantTexts(t, tab, ".against a", "1 new", "1 fixed")
	follow(t, tab, "new", "2")
	follow(t, tab, "fixed", "1")
	wantTexts(t, tab, ".row .mark", "Fixed, unread")
}

func testLastDecision(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(shop(1)), "")
	tab.Press("M")
	wantWithin(t, tab, "#toast", "Nothing is left to read")

	d := judged(shop(2))
	d.Launch.Baseline = baselineOf(t, refunded(3)) // for want of this case the gate exits 2
	openFresh(t, tab, d, "")
	tab.Press("M")
	wantWithin(t, tab, "#toast", "The gate will not pass yet")
	wantWithin(t, tab, ".answer .left", "1 case that this run lacks")
}
