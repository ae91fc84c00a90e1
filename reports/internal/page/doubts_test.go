package page_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
)

func testDoubtsAndRows(t *testing.T, tab *browsertest.Tab) {
	idle, matched := refunded(1), refunded(2)
	idle.Actions = idle.Actions[1:]
	idle.Doubts = []recorder.Doubt{{Table: "customers", Key: recorder.Fields{"id": 7}, Why: "<b>changed</b>"}}
	idle.Events = []recorder.Event{{Wire: recorder.WireSQL, Summary: "select", Rows: &recorder.Rows{
		Columns: []string{"<i>", "note"}, Values: [][]*string{{new("<img src=x>"), nil}},
	}}}
	matched.Doubts = idle.Doubts
	path := save(t, judged([]replay{idle, matched}))

	open(tab, path, "#case=1")
	waitForCase(tab, "1")
	wantTexts(t, tab, ".finding .doubts li", "Doubt: <b>changed</b> customers, id 7")
	wantTexts(t, tab, ".read td")
	tab.Click(".step summary")
	tab.Wait(`document.querySelector(".read")`)
	wantTexts(t, tab, ".read th, .read td", "<i>", "note", "<img src=x>", "null")

	open(tab, path, "#case=2")
	waitForCase(tab, "2")
	wantTexts(t, tab, "#case .doubts li", "Doubt: <b>changed</b> customers, id 7")
}
