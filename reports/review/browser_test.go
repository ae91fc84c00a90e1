package review_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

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

func TestFailedSavesAreLoud(t *testing.T) {
	const alarm = "#alarm:not([hidden])"
	const conflict = "<<<<<<< ours\n"
	s := serveSample(t)
	tab := browsertest.New(t)
	tab.AllowFailedRequests()
	open(tab, s.url+"#case=major")

	// Someone else decided the case first: the page takes their word.
	s.write(t, s.decided("major", gate.KnownBug))
	tab.Press("a")
	waitFor(tab, alarm, "was changed in")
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
	tab.Click(alarm + " button")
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
