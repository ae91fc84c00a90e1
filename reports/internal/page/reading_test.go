package page_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
)

func testFinding(t *testing.T, tab *browsertest.Tab) {
	replays := inDutch(3)
	flaws[1](&replays[2])
	replays[1].Input["body"] = strings.Repeat("Please help. ", 100) + "Kerkstraat"
	openFresh(t, tab, judged(replays), "#case=1")
	tab.Press("bnledger" + kb.Enter + "a")
	for query, id := range map[string]any{
		replays[0].Actions[0].Fields["charge"].(string): "1", replays[1].Actions[2].Fields["to"].(string): "2",
		"wrong_amount": "3", "ledger": "1", "kerkstraat": "2",
	} {
		tab.Wait(`location.hash = "q=` + url.QueryEscape(query) + `"`)
		tab.Wait(`document.querySelector("#search").value === "` + query + `"`)
		wantTexts(t, tab, ".row .id", id.(string))
	}
	tab.Wait(`location.hash = "show=known_bug"`)
	tab.Wait(`document.querySelector("#show").value === "known_bug"`)
	wantTexts(t, tab, ".row .id", "1")

	tab.Do(chromedp.Focus(chromedp.CSS("#show")))
	tab.Press(kb.ArrowUp)
	wantTexts(t, tab, "#show :checked", "Accepted")
	tab.Press("j")
	waitForCase(tab, "2")
}

func testBackKeepsThePage(t *testing.T, tab *browsertest.Tab) {
	openFresh(t, tab, judged(inDutch(30)), "")
	tab.Click(".pager button:last-child")
	tab.Click(".row")
	tab.Wait(`document.querySelector("#case h1")`)
	tab.Do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	tab.Wait(`!document.querySelector("#case h1")`)
	wantTexts(t, tab, ".pager span", "26–30 of 30 cases")
}

func testReads(t *testing.T, tab *browsertest.Tab) {
	r := refunded(1)
	r.Unjudged = []recorder.Unjudged{{Reason: recorder.JobDue, Message: "A job was due.", Observed: true}}
	locale := &recorder.Rows{Columns: []string{"locale"}, Values: [][]*string{{new("vi")}}}
	r.Events = []recorder.Event{
		{Wire: recorder.WireModel, Summary: "POST /v1/messages", Detail: recorder.Fields{
			"prompt": "Refund?", "reply": "Looking.", "tool_calls": []any{map[string]any{"name": "find", "arguments": "{}"}},
		}},
		{Wire: recorder.WireSQL, Summary: "-- Their language.\nselect locale from customers", Outcome: "SELECT 1", Rows: locale},
		{Wire: recorder.WireStripe, Summary: "GET /v1/charges/ch_1", Detail: recorder.Fields{"reply": `{"n":9007199254740993,"s":"a,{b…`}},
	}
	open(tab, save(t, judged([]replay{r})), "#case=1")
	wantWithin(t, tab, ".unjudged", "A job was due.")
	wantTexts(t, tab, ".reads details[open] code", "select locale from customers")
	wantTexts(t, tab, ".reads details[open] :is(dt, dd)", "locale", "vi")
	tab.Click(".reads details:not([open]) summary")
	tab.Wait(`document.querySelector(".reads pre")`)
	wantTexts(t, tab, ".reads pre", "{\n  \"n\": 9007199254740993,\n  \"s\": \"a,{b…")

	tab.Click(`.step[data-wire="model"] summary`)
	tab.Wait(`document.querySelector(".step .facts")`)
	wantTexts(t, tab, ".step .facts :is(dt, dd)", "prompt", "Refund?", "reply", "Looking.", "calls find", "{}")
}

func testErrorAndInvalid(t *testing.T, tab *browsertest.Tab) {
	failed, invalid := refunded(1), refunded(2)
	flaws[3](&failed)
	invalid.Recording = recorder.Recording{Trial: 1, Problems: []recorder.Problem{{Code: recorder.BadHistory, Message: "No such order."}}}
	openFresh(t, tab, judged([]replay{failed, invalid}), "#case=1")
	wantWithin(t, tab, ".finding", "status 1")
	wantWithin(t, tab, ".step[data-failed]", "exit")
	wantTexts(t, tab, ".decide button")
	tab.Press("ka")
	waitForCase(tab, "2")
	wantTexts(t, tab, ".eyebrow .word", "Invalid")
	wantWithin(t, tab, ".finding", "No such order.")
	wantTexts(t, tab, "#progress", "0 of 2 read")
}

func testMessage(t *testing.T, tab *browsertest.Tab) {
	const marked = "הטלפון שלי \u2066+972 50 123\u2069\u200f, תודה\n"
	threaded, long := refunded(1), refunded(2)
	threaded.Input["body"] = "Hello there,\niPhone وصل مكسورًا أمس\n" + marked + strings.Repeat("> earlier\n", 40) + "Bye"
	long.Input["body"] = strings.Repeat("From: an earlier mail\n", 60)
	open(tab, save(t, judged([]replay{threaded, long})), "#case=1")
	wantTexts(t, tab, "blockquote > p:dir(rtl)", "iPhone وصل مكسورًا أمس\n", marked)
	wantTexts(t, tab, "blockquote > p:dir(ltr)", "Hello there,\n", "Bye")
	wantTexts(t, tab, "blockquote details:not([open]) summary", "40 quoted lines")
	tab.Press("j")
	waitForCase(tab, "2")
	wantTexts(t, tab, "blockquote details:not([open]) summary", "44 more lines")
}

// turn is a help desk's case, in which the human answered so.
func turn(ticket string, number int, answer string, said ...string) replay {
	var conversation []any
	for _, line := range said {
		role, body, _ := strings.Cut(line, ": ")
		conversation = append(conversation, map[string]any{"role": role, "body": body, "at": "2024-05-01T14:00:00+02:00"})
	}
	input := recorder.Fields{"ticket_id": ticket, "subject": "The lid of my pot", "conversation": conversation}
	replied := []recorder.Action{applied("ticket.reply", recorder.Fields{"ticket": ticket, "body": answer})}
	return replay{recorder.Case{ID: fmt.Sprint(ticket, "-", number), Input: input, Human: replied}, recorder.Recording{Trial: 1}}
}

func testThread(t *testing.T, tab *browsertest.Tab) {
	said := []string{"customer: It is cracked.", "staff: A photo?", "customer: Here.", "note: A regular.", "customer: <b>Well?</b>"}
	first, last := turn("7", 1, "A photo?", said[0]), turn("7", 2, "Sorry.", said...)
	first.Actions = []recorder.Action{applied("ticket.reply", recorder.Fields{"ticket": "8", "body": "Astray."})}
	last.Actions = []recorder.Action{applied("ticket.reply", recorder.Fields{"ticket": "7", "body": "Our apologies."})}
	open(tab, save(t, judged([]replay{first, last, turn("7-1", 1, "Hello.", "customer: Hello?")})), "#case=7-2&q=regular")
	wantTexts(t, tab, ".row .gist", "<b>Well?</b>")
	wantTexts(t, tab, ".thread > details:not([open]) > summary", "2 earlier messages")
	wantTexts(t, tab, ".thread > .post :is(strong, blockquote)", "Customer", "Here.", "Internal note", "A regular.", "Customer", "<b>Well?</b>")
	wantWithin(t, tab, ".post", "1 May 2024, 12:00 UTC")
	wantTexts(t, tab, ".replies blockquote", "Sorry.", "Our apologies.")
	wantTexts(t, tab, ".sheet > .facts dt", "subject", "ticket_id")
	wantTexts(t, tab, ".turns a", "Turn 1◆Differs", "Turn 2✓Match")

	tab.Click(".turns a")
	waitForCase(tab, "7-1")
	wantTexts(t, tab, ".replies blockquote", "A photo?", "No reply")
}

func testZoom(t *testing.T, tab *browsertest.Tab) {
	tab.Emulate(640, 360, "light") // 1280 by 720 at 200%
	defer tab.Emulate(1360, 900, "light")
	openFresh(t, tab, judged(inDutch(3)), "#case=1")
	tab.Press("a")
	waitForCase(tab, "2")
	taken := browsertest.Eval[[]float64](tab, `[...document.querySelectorAll("body *")]
		.filter((e) => getComputedStyle(e).position === "sticky").map((e) => e.offsetHeight / innerHeight)`)
	if len(taken) > 2 || slices.Max(taken) > 0.15 {
		t.Errorf("the fixed bars take these shares of the window: %v", taken)
	}
}
