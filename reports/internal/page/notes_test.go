package page_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
)

// inDutch has cases numbered from 1, in one group, with one major finding each.
func inDutch(cases int) (all []replay) {
	for id := 1; id <= cases; id++ {
		r := refunded(id)
		flaws[4](&r)
		all = append(all, r)
	}
	return all
}

func wantNotes(t *testing.T, tab *browsertest.Tab, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range exported(t, tab).Cases {
		got = append(got, fmt.Sprintf("%s %s: %s", entry.Case, entry.Findings[0].Decision, entry.Findings[0].Note))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("notes (-want +got):\n%s", diff)
	}
}

func testNotes(t *testing.T, tab *browsertest.Tab) {
	const next = ".casebar a:last-child"
	openFresh(t, tab, judged(inDutch(4)), "#case=1")
	tab.Press("bnafter")
	waitForCase(tab, "1")
	tab.Press(kb.Enter)
	waitForCase(tab, "2")
	wantNotes(t, tab, "1 known_bug: after")

	// A note without a decision waits, through a move and a reload.
	tab.Press("nbefore" + kb.Enter + "j")
	waitForCase(tab, "3")
	tab.Press("nclicked")
	tab.Click(next)
	waitForCase(tab, "4")
	tab.Do(chromedp.Reload())
	tab.Wait("document.body.dataset.ready")
	tab.Press("kka")
	waitForCase(tab, "3")
	tab.Press("a")
	wantNotes(t, tab, "1 known_bug: after", "2 accepted: before", "3 accepted: clicked")

	// An old note is edited and left with the mouse, and another is removed.
	tab.Press("kkk")
	waitForCase(tab, "1")
	tab.Click(".finding .edit")
	tab.Press(" all")
	tab.Click(next)
	waitForCase(tab, "2")
	tab.Press("n" + strings.Repeat(kb.Backspace, len("before")) + kb.Enter)
	wantNotes(t, tab, "1 known_bug: after all", "2 accepted: ", "3 accepted: clicked")

	tab.Press("Bnall four" + kb.Enter) // only case 4 was open
	// The box shows the group's first note. Cases with another keep theirs.
	tab.Press("Bn, again" + kb.Enter)
	wantNotes(t, tab, "1 known_bug: after all, again", "2 known_bug: after all, again", "3 known_bug: clicked", "4 known_bug: all four")
}

func testFixedBugsNote(t *testing.T, tab *browsertest.Tab) {
	drafts, err := gate.Entries(judged(inDutch(1)).Results)
	old := gate.NewBaseline(differ.Rules{})
	if err != nil || drafts[0].Decide(gate.Review{Decision: gate.KnownBug, Note: "wrong locale"}, false) != nil || old.Put(drafts[0]) != nil {
		t.Fatalf("the bug was not stored: %v", err)
	}
	content, _ := old.Marshal()
	openFresh(t, tab, judged(shop(2)), "#case=1")
	load(t, tab, content)
	tab.Wait(`document.querySelector(".gone")`)
	wantTexts(t, tab, ".gone q", "wrong locale")
	wantTexts(t, tab, ".heading .mark", "Fixed, unread")
	tab.Press("jM")
	wantTexts(t, tab, "dialog[open] q", "wrong locale")
	tab.Press(kb.Escape)
	wantNotes(t, tab, "1 known_bug: wrong locale")
	tab.Press("My")
	waitForRead(tab, 2, 2)
}

func testMouse(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(inDutch(3)), "#case=1")
	tab.DoubleClick(".decide .scope button")
	waitForCase(tab, "2")
	wantTexts(t, tab, "#progress", "1 of 3 read")
	tab.Click("#undo")
	waitForRead(tab, 0, 3)

	tab.Press("A")
	tab.Do(chromedp.Reload()) // which leaves nothing to undo
	waitForRead(tab, 3, 3)
	tab.Click(".decide .scope:first-child button:last-child")
	waitForRead(tab, 2, 3)
	tab.Press(kb.Escape)
	tab.Click(".bulk button:last-child")
	waitForRead(tab, 0, 3)
}
