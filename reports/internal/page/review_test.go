package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/reports/internal/page"
)

// In shop(30), cases 5 and 30 form the first group; 10 and 15 are critical too, 20 is an error, and 25 is major.

// openFresh opens a run of its own, so that the browser holds no decisions for it.
func openFresh(t *testing.T, tab *browsertest.Tab, d page.Data, fragment string) {
	d.Manifest.Config = t.Name()
	open(tab, save(t, d), fragment)
}

func waitForRead(tab *browsertest.Tab, read, total int) {
	tab.Wait(fmt.Sprintf(`document.querySelector("#progress").textContent === "%d of %d read"`, read, total))
}

func exported(t *testing.T, tab *browsertest.Tab) *gate.Baseline {
	t.Helper()
	data, err := os.ReadFile(tab.Download("e", "baseline.json"))
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := gate.ParseBaseline(data)
	if err != nil {
		t.Fatal(err)
	}
	if canonical, _ := baseline.Marshal(); string(canonical) != string(data) {
		t.Errorf("the export is not as package gate writes it (-gate +page):\n%s", cmp.Diff(string(canonical), string(data)))
	}
	return baseline
}

func load(t *testing.T, tab *browsertest.Tab, content []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Upload("o", path)
}

func testCriticalStep(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(shop(30)), "#case=5")
	for _, refusal := range []string{kb.Enter, kb.Escape} {
		tab.Press("aaA")
		wantTexts(t, tab, "dialog[open] h2", "Accept 1 critical finding?")
		tab.Press(refusal)
		wantTexts(t, tab, "#progress", "0 of 30 read")
	}
	tab.Press("By")
	waitForCase(tab, "10")
	waitForRead(tab, 2, 30)

	tab.Press("u")
	waitForCase(tab, "5")
	waitForRead(tab, 0, 30)
}

func testErrorsStay(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(shop(30)), "#case=20")
	tab.Press("aAbB")
	wantWithin(t, tab, "#toast", "take no decision")
	tab.Press("M")
	waitForRead(tab, 24, 30)
	if _, found := exported(t, tab).Entry("20"); found {
		t.Error("the error is in the baseline")
	}
}

func testFindingAlone(t *testing.T, tab *browsertest.Tab) {
	const note = `<b>"ledger"</b> & a bug`
	openFresh(t, tab, judged(shop(30)), "#case=15") // an extra refund, and an extra row
	tab.Press("..n" + note + kb.Enter + "b")
	tab.Wait(`document.querySelector(".heading .mark").textContent === "Partly decided"`)
	tab.Press("..ay") // back to the whole case, whose decision leaves the exception alone
	waitForRead(tab, 1, 30)

	tab.Do(chromedp.Reload())
	waitForRead(tab, 1, 30)
	entry, _ := exported(t, tab).Entry("15")
	got := map[string]string{}
	for _, f := range entry.Findings {
		got[f.Kind] = fmt.Sprint(f.Decision, " ", f.Note)
		if _, err := time.Parse(time.DateOnly, f.Date); err != nil {
			t.Error(err)
		}
	}
	if diff := cmp.Diff(map[string]string{"refund": "accepted ", "db.orders.update": "known_bug " + note}, got); diff != "" {
		t.Errorf("decisions (-want +got):\n%s", diff)
	}
	tab.Click(".tabs a:last-child")
	tab.Wait(`document.querySelector(".decision")`)
	wantTexts(t, tab, ".decision q", note)
}

func testUnreadFilter(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(shop(4)), "#show=unread&case=2")
	tab.Press("na" + kb.Enter) // a note is never taken for a decision
	wantTexts(t, tab, "#progress", "0 of 4 read")
	tab.Press("a")
	waitForCase(tab, "3")
	wantTexts(t, tab, ".row .id", "1", "3", "4")
}

func testGroupLeavesOtherTrials(t *testing.T, tab *browsertest.Tab) {
	mailed, paid, handed := refunded(1), refunded(1), refunded(1)
	paid.Trial, handed.Trial = 2, 3
	flaws[4](&mailed)
	flaws[1](&paid)
	handed.Actions = append(handed.Actions, applied("escalate", nil))
	openFresh(t, tab, judged([]replay{mailed, paid, handed}), "#case=1")
	tab.Press("J")
	tab.Wait(`document.querySelector(".eyebrow").textContent.includes("language")`)
	tab.Press("A")
	entry, _ := exported(t, tab).Entry("1")
	if len(entry.Findings) != 2 || entry.Escalated {
		t.Fatalf("entry = %+v, want two findings and no hand-off", entry)
	}
	for _, f := range entry.Findings {
		if decided := f.Decision != ""; decided != (f.Code == differ.WrongLanguage) {
			t.Errorf("%s has the decision %q", f.Code, f.Decision)
		}
	}
}

func testLoadedBaseline(t *testing.T, tab *browsertest.Tab) {
	d := judged(shop(30))
	drafts, err := gate.Entries(d.Results)
	if err != nil {
		t.Fatal(err)
	}
	old := gate.NewBaseline(differ.Rules{Ignore: []string{"note"}})
	for _, entry := range drafts {
		switch entry.Case {
		case "1":
			entry.Case = "of another run"
		case "2":
			entry.HumanHash = "has changed since"
		case "25":
			err = entry.Decide(gate.Review{Decision: gate.KnownBug, Note: "kept", Author: "reviewer", Date: "2026-01-02"}, false)
		default:
			continue
		}
		if err != nil || old.Put(entry) != nil {
			t.Fatalf("case %s was not stored: %v", entry.Case, err)
		}
	}
	content, _ := old.Marshal()

	openFresh(t, tab, d, "#case=3")
	tab.Press("a")
	load(t, tab, []byte(`{"format": 1, "compare": "x", "cases": [{"case": "9"}]}`))
	tab.Wait(`document.querySelector("#alarm:not([hidden])")`)
	load(t, tab, content)
	waitForRead(tab, 2, 30) // 3 from here, and 25 from the file
	got := exported(t, tab)
	if !got.Remove("3") || !cmp.Equal(old, got) {
		t.Errorf("the export is not the file and case 3 (-want +got):\n%s", cmp.Diff(old, got))
	}

	tab.Press(kb.Escape)
	tab.Click("#rules button")
	if got, want := exported(t, tab).RulesHash, gate.HashRules(differ.Rules{}); got != want {
		t.Errorf("rules = %s, want the run's, %s", got, want)
	}
}

func testFullStorage(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(shop(2)), "")
	tab.Do(chromedp.Evaluate[chromedp.Void](`Storage.prototype.setItem = () => { throw new Error("quota"); }; undefined`))
	tab.Press("M")
	wantWithin(t, tab, "#alarm:not([hidden])", "cannot keep your decisions")
	if got := exported(t, tab).IDs(); len(got) != 2 {
		t.Errorf("the export holds %q, want both cases", got)
	}
}
