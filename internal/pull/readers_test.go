package pull

import (
	"fmt"
	"os"
	"path/filepath"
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
