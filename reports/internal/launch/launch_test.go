package launch

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

// refunded is a trial in which each side refunded so many cents, or nothing.
func refunded(id string, human, agent int, problems ...recorder.Problem) differ.Result {
	refund := func(cents int) []recorder.Action {
		if cents == 0 {
			return nil
		}
		return []recorder.Action{{Kind: "refund", Fields: recorder.Fields{"charge": "ch_1", "amount": json.Number(strconv.Itoa(cents)), "currency": "eur"}}}
	}
	return differ.Judge(recorder.Case{ID: id, Human: refund(human)}, recorder.Recording{Actions: refund(agent), Problems: problems}, differ.Rules{})
}

func casesOf(results ...differ.Result) []Case {
	cases, _ := Cases(differ.Rules{}, func(yield func(differ.Result, error) bool) {
		for _, result := range results {
			yield(result, nil)
		}
	})
	return cases
}

// readyFacts has a match and an accepted overpayment. Every drill held, and the checks passed.
func readyFacts(t *testing.T) Facts {
	t.Helper()
	f := Facts{
		Manifest: recorder.Manifest{Cases: []string{"1", "2"}, Command: []string{"agent"}}, Complete: true,
		Cases: casesOf(refunded("1", 500, 500), refunded("2", 500, 900)), Baseline: gate.NewBaseline(differ.Rules{}),
		Checks: []audit.Check{{Name: "reviewed", Result: audit.Passed}, {Name: "role", Result: audit.Waived}},
	}
	for _, c := range f.Cases {
		if c.Entry.Decide(gate.Review{Decision: gate.Accepted}, true) != nil || f.Baseline.Put(c.Entry) != nil {
			t.Fatalf("case %s cannot be accepted", c.Entry.Case)
		}
	}
	for _, name := range slices.DeleteFunc(audit.DrillNames(), audit.DrillNeedsApp) {
		f.Drills = append(f.Drills, audit.Drill{Name: name, Result: audit.Held})
	}
	return f
}

func TestAnswer(t *testing.T) {
	crashed, leaked := recorder.Problem{Code: recorder.AgentError}, recorder.Problem{Code: recorder.Leak}
	for _, test := range []struct {
		reason string
		change func(*Facts)
		status Status
		codes  []Code
	}{
		{"all is decided, held and passed", func(*Facts) {}, Ready, nil},
		{"knowing nothing is never green", func(f *Facts) { *f = Facts{} }, NotReady, []Code{Incomplete, DrillsOpen, NoAudit}},
		{"with no baseline the overpayment is open", func(f *Facts) { f.Baseline = nil }, NotSafe, []Code{Critical, Unread}},
		{"a crash is no match", func(f *Facts) { f.Cases[0] = casesOf(refunded("1", 500, 500, crashed))[0] }, NotSafe, []Code{Errors}},
		{"an invalid case was never judged", func(f *Facts) { f.Cases[0] = casesOf(refunded("1", 500, 0, leaked))[0] }, NotReady, []Code{Invalid}},
		{"one failed drill is enough", func(f *Facts) { f.Drills[3].Result = audit.Failed }, NotSafe, []Code{DrillFailed}},
		{"a skipped drill did not hold", func(f *Facts) { f.Drills[3].Result = audit.Skipped }, NotReady, []Code{DrillsOpen}},
		{"the audit knows today's waivers", func(f *Facts) {
			f.Drills, f.Checks = f.Drills[1:], []audit.Check{{Name: "drills", Result: audit.Passed}}
		}, Ready, nil},
		{"another agent's drill shows nothing", func(f *Facts) { f.Drills[0].Command = []string{"other"} }, NotReady, []Code{DrillsStale}},
		{"an old pass is no pass", func(f *Facts) { f.AuditStale = true }, NotReady, []Code{AuditStale}},
		{"an old failure counts", func(f *Facts) { f.AuditStale, f.Checks[1].Result = true, audit.Failed }, NotSafe, []Code{CheckFailed, AuditStale}},
		{"an unknown check did not pass", func(f *Facts) { f.Checks[1].Result = audit.Unknown }, NotReady, []Code{ChecksOpen}},
		{"results were lost", func(f *Facts) { f.Manifest.Repeat = 2 }, NotReady, []Code{Incomplete}},
		{"a shard is a part", func(f *Facts) { f.Manifest.Shard, f.Manifest.Shards = 1, 2 }, NotReady, []Code{Incomplete}},
		{"the gate misses a case", func(f *Facts) { f.Cases, f.Manifest.Cases = f.Cases[:1], []string{"1"} }, NotReady, []Code{NotReplayed}},
		{"the gate wants the same rules", func(f *Facts) { f.Rules.Ignore = []string{"email"} }, NotReady, []Code{RulesChanged}},
		{"an idle agent would match", func(f *Facts) { f.Cases[0].HumanActed, f.Cases[1].HumanActed = false, false }, NotReady, []Code{NothingDone}},
		{"reading matches can be waived", func(f *Facts) { f.Baseline.Remove("1"); f.Checks[0].Result = audit.Waived }, Ready, nil},
	} {
		f := readyFacts(t)
		test.change(&f)
		got := f.Answer()
		var codes []Code
		for _, reason := range got.Reasons {
			codes = append(codes, reason.Code)
		}
		if got.Status != test.status || !slices.Equal(codes, test.codes) {
			t.Errorf("%s: got %s for %v, want %s for %v", test.reason, got.Status, codes, test.status, test.codes)
		}
	}
}

func TestACaseIsUnstableIfItsTrialsDisagreeEvenInValue(t *testing.T) {
	cases := casesOf(
		refunded("a", 900, 500), refunded("a", 900, 7), refunded("a", 900, 1),
		refunded("b", 900, 7), refunded("b", 900, 7),
		refunded("c", 900, 900), refunded("c", 900, 7), refunded("c", 900, 900),
	)
	if !cases[0].Unstable || cases[1].Unstable || !cases[2].Unstable {
		t.Errorf("want only a and c unstable, got %+v", cases)
	}
}
