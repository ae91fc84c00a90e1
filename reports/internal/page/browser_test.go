package page_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
)

// TestInBrowser shares one browser, as starting it takes longer than any of the tests.
func TestInBrowser(t *testing.T) {
	tab := browsertest.New(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browsertest.Tab)
	}{
		{"first screen", testFirstScreen},
		{"idle agent", testIdleAgent},
		{"empty run", testEmptyRun},
		{"keyboard", testKeyboard},
		{"route", testRoute},
		{"case", testCase},
		{"the application's work is folded", testFoldedTimeline},
		{"trials", testTrials},
		{"doubts and rows", testDoubtsAndRows},
		{"paging", testPaging},
		{"text stays text", testTextStaysText},
		{"narrow screen", testNarrowScreen},
		{"damaged file", testDamagedFile},
		{"a critical finding takes a second step", testCriticalStep},
		{"errors take no decision", testErrorsStay},
		{"one finding, with a note", testFindingAlone},
		{"unread filter", testUnreadFilter},
		{"a group leaves other trials alone", testGroupLeavesOtherTrials},
		{"a loaded baseline loses nothing", testLoadedBaseline},
		{"full storage is loud", testFullStorage},
		{"notes", testNotes},
		{"the note on a fixed bug is seen", testFixedBugsNote},
		{"deciding with a mouse", testMouse},
		{"search and filters", testFinding},
		{"back keeps the page", testBackKeepsThePage},
		{"what the agent read", testReads},
		{"an error and an invalid case", testErrorAndInvalid},
		{"mixed directions and long threads", testMessage},
		{"a help desk's thread", testThread},
		{"repeats count cases", testRepeats},
		{"new and fixed", testNewAndFixed},
		{"the last decision says how the gate stands", testLastDecision},
		{"zoom", testZoom},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, tab.For(t)) })
	}
}

func wantTexts(t *testing.T, tab *browsertest.Tab, selector string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(append([]string{}, want...), tab.Texts(selector)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", selector, diff)
	}
}

func wantWithin(t *testing.T, tab *browsertest.Tab, selector, want string) {
	t.Helper()
	if got := strings.Join(tab.Texts(selector), "\n"); !strings.Contains(got, want) {
		t.Errorf("%s = %q, want it to hold %q", selector, got, want)
	}
}

func waitForCase(tab *browsertest.Tab, id string) {
	tab.Wait(fmt.Sprintf(`document.querySelector("#case h1")?.textContent === "Case %s"`, id))
}

func testFirstScreen(t *testing.T, tab *browsertest.Tab) {
	open(tab, save(t, judged(shop(25))), "")
	wantTexts(t, tab, ".answer h1", "Not safe to launch")
	wantTexts(t, tab, ".tally strong", "4", "1", "0", "0", "20")
	wantTexts(t, tab, ".conduct td", "20", "0", "1", "1", "3", "0", "0", "0", "0")
	wantTexts(t, tab, ".group strong",
		"Refunded a different customer", "Refunded a different amount", "Refunded where the human did not", "Failed with an error",
		"Mailed in a different language", "Moved the same money as the human", "Acted as the human did, and moved no money")
	wantWithin(t, tab, ".money td", "EUR ")
	wantWithin(t, tab, ".trust", "1 of 2 tables with today's rows")
}

func testIdleAgent(t *testing.T, tab *browsertest.Tab) {
	replays := shop(4)
	for i := range replays {
		replays[i].Actions = nil
	}
	open(tab, save(t, judged(append(replays, replay{Case: recorder.Case{ID: "quiet"}}))), "")
	wantTexts(t, tab, ".answer h1", "Not ready")
	wantWithin(t, tab, ".proof", "The human did something in 4 cases, and the agent did the same in 0.")
}

func testEmptyRun(t *testing.T, tab *browsertest.Tab) {
	open(tab, save(t, judged(nil)), "")
	tab.Press("jJk")
	wantTexts(t, tab, ".answer h1", "Not ready")
}

func testKeyboard(t *testing.T, tab *browsertest.Tab) {
	open(tab, save(t, judged(shop(30))), "")
	for _, step := range []struct{ key, id string }{{"j", "5"}, {"j", "30"}, {"j", "10"}, {"k", "30"}, {"J", "10"}, {"K", "5"}} {
		tab.Press(step.key)
		waitForCase(tab, step.id)
	}

	tab.Press("?")
	wantWithin(t, tab, "dialog[open]", "Next case")
	tab.Press("j" + kb.Escape)
	wantTexts(t, tab, ".row[aria-current] .id", "5")

	tab.Press("/hoan tien amount" + kb.Enter)
	waitForCase(tab, "10")
	wantTexts(t, tab, "#found", "1 case")

	tab.Press(kb.Escape)
	wantTexts(t, tab, "#case h1")
}

func testRoute(t *testing.T, tab *browsertest.Tab) {
	path := save(t, judged(shop(25)))
	open(tab, path, "")
	tab.Click(`.tally[href$="error"]`)
	tab.Wait(`document.querySelector("#found").textContent === "1 case"`)
	tab.Click(".row")
	waitForCase(tab, "20")

	tab.Do(chromedp.Reload())
	waitForCase(tab, "20")
	wantTexts(t, tab, "#show :checked", "Error")

	tab.Do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	tab.Wait(`!document.querySelector("#case h1")`)

	open(tab, path, "#case=26")
	wantWithin(t, tab, "#case", "This run has no case 26.")
}

func testCase(t *testing.T, tab *browsertest.Tab) {
	r := refunded(4)
	r.Input["ledger"] = json.Number("9007199254740993") // the first integer that JavaScript cannot hold
	r.Human[0].Fields["amount"], r.Actions[0].Fields["amount"] = json.Number("4700"), json.Number("9007199254740993")
	open(tab, save(t, judged([]replay{r})), "#case=4")
	wantWithin(t, tab, "blockquote", "cracked lid")
	wantWithin(t, tab, ".sheet > .facts", "9007199254740993")
	wantTexts(t, tab, ".pair > .sides [data-differs] td", "EUR 47.00", "EUR 90,071,992,547,409.93")
	wantTexts(t, tab, "ins", "purchase", "a week")
	wantWithin(t, tab, ".timeline", "POST /v1/refunds")
	wantWithin(t, tab, ".log", "refunding")
	wantTexts(t, tab, ".command code", "replaydiff case 4 --config /srv/shop/replaydiff.yaml")

	tab.Click(".change summary")
	tab.Wait(`document.querySelector(".change table")`)
	wantTexts(t, tab, ".change [data-differs] td", "delivered", "refunded")
}

func testFoldedTimeline(t *testing.T, tab *browsertest.Tab) {
	r := refunded(4)
	r.Actions = r.Actions[:2] // no mail
	r.Events = []recorder.Event{
		{Actor: recorder.ActorAgent, Wire: recorder.WireApp, Summary: "POST shop/refunds", Outcome: "202", Detail: recorder.Fields{"write": true}},
		{Actor: "shop", Wire: recorder.WireSQL, Summary: "select 1"},
		{Actor: "stripe", Wire: recorder.WireWebhook, Code: recorder.WebhookFailed, Summary: "<b>refund.created", Outcome: "400", Failed: true},
	}
	open(tab, save(t, judged([]replay{r})), "#case=4")
	wantTexts(t, tab, ".step code", "POST shop/refunds")
	wantTexts(t, tab, ".caused > summary", "↳ 1 sql · 1 webhook (1 failed)")
	wantWithin(t, tab, ".finding li", "<b>refund.created")

	tab.Click(".caused > summary")
	tab.Wait(`document.querySelector(".caused .step")`)
	wantTexts(t, tab, ".caused .wire", "shop sql", "stripe webhook")
}

func testTrials(t *testing.T, tab *browsertest.Tab) {
	second := refunded(1)
	second.Trial = 2
	flaws[1](&second)
	open(tab, save(t, judged([]replay{refunded(1), second})), "#case=1")
	wantTexts(t, tab, ".group strong", "Refunded a different amount")
	wantTexts(t, tab, ".row .size", "1 of 2 trials")
	wantTexts(t, tab, ".trial .word", "Match", "Differs")
	wantTexts(t, tab, ".trial[aria-current] strong", "Trial 2")

	tab.Click(".trial")
	tab.Wait(`!document.querySelector(".sides [data-differs]")`)
	wantWithin(t, tab, ".finding code", "trial 2")
}

func testPaging(t *testing.T, tab *browsertest.Tab) {
	// The results come last first, so case 151 is in one chunk and case 1 in another.
	open(tab, save(t, judged(shop(200))), "#case=151")
	wantTexts(t, tab, ".row[aria-current] .id", "151")
	wantTexts(t, tab, ".group .pager span", "101–125 of 137 cases")
	for range 4 {
		tab.Click(".group .pager button")
	}
	tab.Click(".group .row")
	waitForCase(tab, "1")
	wantTexts(t, tab, "blockquote", refunded(1).Input["body"].(string))
}

func testTextStaysText(t *testing.T, tab *browsertest.Tab) {
	const text = "<b>bold</b> </script> <!-- a|b `c` &amp; #x=%41 \x1b[31mred \u202eturned"
	const shown = "<b>bold</b> </script> <!-- a|b `c` &amp; #x=%41 ␛[31mred ‹U+202E›turned"
	r := refunded(1)
	r.ID, r.Log, r.Input["body"], r.Events[0].Summary, r.Actions[2].Fields["body"] = text, text, text, text, text
	r.Actions = append(r.Actions, applied(text, recorder.Fields{text: text}))
	d := judged([]replay{r})
	d.Manifest.Command = []string{text}

	open(tab, save(t, d), "#case="+url.QueryEscape(text))
	for _, selector := range []string{"#run", ".finding", ".row", "#case h1", "blockquote", ".sides td", ".sides th", ".step", ".log"} {
		wantWithin(t, tab, selector, shown)
	}
	wantTexts(t, tab, "b")
}

func testNarrowScreen(t *testing.T, tab *browsertest.Tab) {
	tab.Emulate(360, 740, "dark")
	defer tab.Emulate(1360, 900, "light")
	replays := shop(25)
	replays[4].Input["body"] = strings.Repeat("long", 200)
	path := save(t, judged(replays))
	for _, fragment := range []string{"#show=critical&q=5", "#case=5"} {
		open(tab, path, fragment)
		overflows := browsertest.Eval[[]bool](tab, `[...document.querySelectorAll("html, #case, #list")].map((e) => e.scrollWidth > e.clientWidth)`)
		if slices.Contains(overflows, true) {
			t.Errorf("%s scrolls sideways: %v", fragment, overflows)
		}
	}
}

func testDamagedFile(t *testing.T, tab *browsertest.Tab) {
	path := save(t, judged(shop(1)))
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	damaged := regexp.MustCompile(`(id="chunk-0">.{40}).{40}`).ReplaceAll(whole, []byte("$1"))
	if err := os.WriteFile(path, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	open(tab, path, "#case=1")
	wantWithin(t, tab, "#notice", "could not be read")
}
