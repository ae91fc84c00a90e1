package pull

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) { projecttest.Main(m, nil) }

// addedToFormat1 pulls into a copy of a folder that format 1 wrote. Those under testdata are never edited.
func addedToFormat1(t *testing.T, s *standIn) (dir string) {
	dir = t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(filepath.Join("testdata/format1", s.product))))
	s.pull(dir, daysAgo(500))
	return dir
}

func TestAPullAddsToAFolderOfFormat1(t *testing.T) {
	for product, file := range map[string]string{"stripe": "charges", "zendesk": "tickets", "intercom": "conversations"} {
		s := newStandIn(t, product)
		s.with(func() { s.lists[file] = nil })
		frozen := stored("testdata/format1/"+product, file, "id")
		mentions(t, frozen, "3")
		equal(t, "the "+file+" that only the folder has", stored(addedToFormat1(t, s), file, "id"), frozen)
	}
}

func TestARunReadsWhatWasPulledFromStripe(t *testing.T) {
	needs.Time(t)
	s := newStandIn(t, "stripe")
	for _, dir := range []string{must(filepath.Abs("testdata/format1/stripe")), addedToFormat1(t, s)} {
		// People refunded 500 of ch_2 on 15 June, and of ch_3 on 25 June, at noon.
		run := projecttest.Project{
			SQL: `create table tickets (id text, at timestamptz, requester_email text);
				insert into tickets values ('2', '2026-06-15 11:55Z', 'c2@example.com'), ('3', '2026-06-25 11:55Z', 'c3@example.com');`,
			Config: fmt.Sprintf("cases: {query: select * from tickets}\nstripe: {history: %q}\nhuman: [{from: stripe}]", dir),
			Agent: projecttest.Sh(`get() { curl -fsS -u "$STRIPE_API_KEY:" "$STRIPE_API_BASE/v1/$@"; }
				if grep -q c2@; then get refunds -d charge=ch_2 -d amount=500; else get refunds -d charge=ch_3 -d amount=600; fi`),
		}.Replay(t, replay.Options{Workers: 1})
		equal(t, "the same refund", projecttest.Outcome(run.Case(t, "2")), "match")
		equal(t, "a greater one", projecttest.Outcome(run.Case(t, "3")), "differs wrong_amount")
	}
}

// turnsIn gives the number of messages that each turn's agent is shown.
func turnsIn(t *testing.T, product, dir string) map[string]int {
	config := fmt.Sprintf("helpdesk: {kind: %s, history: %q}\nhuman: [{from: helpdesk}]", product, dir)
	turns := map[string]int{}
	for _, result := range (projecttest.Project{SQL: "create table t (id int);", Config: config, Agent: projecttest.Sh("cat")}).
		Replay(t, replay.Options{Workers: 1}).Results {
		turns[result.Case] = strings.Count(result.Log, `"role"`)
	}
	return turns
}

func TestARunReadsWhatWasPulledFromZendesk(t *testing.T) {
	needs.Time(t)
	// The frozen pull began after ticket 1 did, so its first turn is known only from audits. The second adds them again as events.
	equal(t, "frozen", turnsIn(t, "zendesk", must(filepath.Abs("testdata/format1/zendesk"))), map[string]int{"1-1": 1, "1-2": 3, "3-1": 1})
	equal(t, "added to", turnsIn(t, "zendesk", addedToFormat1(t, newStandIn(t, "zendesk"))), map[string]int{"1-1": 1, "1-2": 3, "2-1": 1, "3-1": 1})
}

func TestARunReadsWhatWasPulledFromIntercom(t *testing.T) {
	needs.Time(t)
	s, dir := newStandIn(t, "intercom"), t.TempDir()
	s.pull(dir, daysAgo(45))
	equal(t, "the last 45 days", turnsIn(t, "intercom", dir), map[string]int{"2-1": 1, "3-1": 1})
	equal(t, "frozen and added to", turnsIn(t, "intercom", addedToFormat1(t, s)), map[string]int{"1-1": 1, "2-1": 1, "3-1": 1})
}
