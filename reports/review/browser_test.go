package review_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
)

func open(tab *browsertest.Tab, address string) {
	tab.Open(address)
	tab.Wait("document.body.dataset.ready")
}

func waitFor(tab *browsertest.Tab, selector, text string) {
	tab.Wait(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// stopFollowing makes the page act as a tab in the background, which does not ask for others' work.
func stopFollowing(tab *browsertest.Tab) {
	tab.Wait(`Object.defineProperty(document, "hidden", {value: true})`)
}

func TestFailedSavesAreLoud(t *testing.T) {
	const alarm = "#alarm:not([hidden])"
	const conflict = "<<<<<<< ours\n"
	s := serveSample(t)
	tab := browsertest.New(t)
	tab.AllowFailedRequests()
	open(tab, s.url+"#case=major")

	// Someone else decided the case first: the page takes their word.
	stopFollowing(tab)
	s.write(t, s.decided("major", gate.KnownBug))
	tab.Press("a")
	waitFor(tab, alarm, "was changed in")
	waitFor(tab, alarm+" a[href*='case=major']", "major")
	tab.Wait(`document.querySelector("#alarm").getBoundingClientRect().bottom <= document.querySelector(".casebar").getBoundingClientRect().top`)
	waitFor(tab, "#list", "Known bug")

	// The file cannot be read: it is left alone, and the decision waits.
	check(t, os.WriteFile(s.baseline, []byte(conflict), 0o600))
	tab.Press("M")
	waitFor(tab, alarm, "merge conflict")
	waitFor(tab, "#saved", "Not saved")
	if data, _ := os.ReadFile(s.baseline); string(data) != conflict {
		t.Fatalf("the file was overwritten with %s", data)
	}
	s.write(t, s.decided("major", gate.KnownBug))
	waitFor(tab, "#saved", "Saved")
	if got := s.read(t).IDs(); !slices.Equal(got, []string{"major", "match"}) {
		t.Errorf("after another try the baseline holds %q", got)
	}

	// The server is gone: the decision can still be exported.
	s.stop()
	tab.Press("fay")
	waitFor(tab, alarm, "does not answer")
	s.baseline = tab.Download("e", "baseline.json")
	if got := s.read(t).IDs(); !slices.Equal(got, []string{"critical", "major", "match"}) {
		t.Errorf("the export holds %q", got)
	}
}

func TestTwoTabs(t *testing.T) {
	const alarm = "#alarm:not([hidden])"
	s := serveSample(t)
	first := browsertest.New(t)
	first.AllowFailedRequests()
	second := first.Beside()
	wantCases := func(want ...string) {
		t.Helper()
		if got := s.read(t).IDs(); !slices.Equal(got, want) {
			t.Fatalf("the baseline holds %q, want %q", got, want)
		}
	}
	press := func(tab *browsertest.Tab, keys string) {
		tab.Press(keys)
		waitFor(tab, "#saved", "Saved")
	}
	open(first, s.url+"#case=major")
	first.Wait(`Object.defineProperty(document, "hidden", {value: false})`)
	open(second, s.url+"#case=major")
	stopFollowing(second)

	// Both accept one case, and neither's undo takes the other's decision.
	press(first, "a")
	press(second, "a")
	press(second, "u")
	waitFor(second, "#toast", "Not undone")
	press(first, "u")
	waitFor(first, alarm, "Not undone")
	wantCases("major")

	// A tab shows the other's work, and says when that replaces its own.
	press(second, "M")
	waitFor(first, "#progress", "2 of 4")
	s.write(t, s.drafts["match"])
	waitFor(first, "#progress", "1 of 4")
	press(first, "a")
	s.write(t, s.drafts["match"])
	waitFor(first, alarm, "changed elsewhere")
	press(first, "u")
	wantCases("match")

	// A decision made while the server is down outlives a reload, and is saved once any tab has the new token.
	s.stop()
	first.Press("By")
	waitFor(first, alarm, "does not answer")
	s = s.again(t)
	waitFor(first, alarm, "was restarted")
	first.Wait(`BeforeUnloadEvent.prototype.preventDefault = () => {}`) // as if the browser's "Leave?" were answered
	first.Do(chromedp.Reload())
	waitFor(first, "h1", "needs the review's address")
	open(second, s.url)
	waitFor(first, "#progress", "2 of 4")
	waitFor(first, "#saved", "Saved")
	wantCases("critical", "match")

	// A link without a token opens at once in a browser that has one, and in any other when the address is pasted.
	link, err := url.Parse(s.url)
	check(t, err)
	link.RawQuery, link.Fragment = "", "case=error"
	open(first, link.String())
	waitFor(first, "#case h1", "Case error")
	link.Host = "localhost:" + link.Port()
	second.Open(link.String())
	second.Click("#address")
	second.Press(s.url)
	waitFor(second, "#case h1", "Case error")
}
