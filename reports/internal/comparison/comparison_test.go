package comparison

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func refund(amount int) recorder.Action {
	return recorder.Action{Kind: "refund", Fields: recorder.Fields{"charge": "ch_1", "amount": amount, "currency": "eur"}}
}

func call(kind string) recorder.Action { return recorder.Action{Kind: kind} }

func did(actions ...recorder.Action) recorder.Recording { return recorder.Recording{Actions: actions} }

func ended(code recorder.Code, actions ...recorder.Action) recorder.Recording {
	return recorder.Recording{Actions: actions, Problems: []recorder.Problem{{Code: code, Subject: "it", Message: "It ended."}}}
}

// voucher makes something whose id is new in every replay.
func voucher(id string) recorder.Action {
	return recorder.Action{Kind: "voucher", Fields: recorder.Fields{"id": id}, Generated: []string{"id"}, Minted: []string{id}}
}

type trials = []recorder.Recording

func times(n int, rec recorder.Recording) trials { return slices.Repeat(trials{rec}, n) }

// The person refunded EUR 47.00.
var (
	due   = refund(4700)
	right = did(due)
	wrong = did(refund(5000))
	pings = did(due, call("ping"))
)

// judged gives the results of one case's trials.
func judged(id string, human recorder.Action, all trials) (results []differ.Result) {
	for i, rec := range all {
		rec.Trial = i + 1
		results = append(results, differ.Judge(recorder.Case{ID: id, Human: []recorder.Action{human}}, rec, differ.Rules{}))
	}
	return results
}

func runOf(results ...differ.Result) Run {
	return Run{Complete: true, Results: func(yield func(differ.Result, error) bool) {
		for _, result := range results {
			if !yield(result, nil) {
				return
			}
		}
	}}
}

func compared(t *testing.T, before, after Run) Comparison {
	t.Helper()
	after.StartedAt = before.StartedAt.Add(time.Hour)
	c, err := Of(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheChangeOfACase(t *testing.T) {
	leak, crash, handsOff := ended(recorder.Leak), recorder.AgentError, did(call("escalate"))
	refused := call("ping")
	refused.Status = recorder.Refused
	for _, test := range []struct {
		reason        string
		before, after trials
		want          Change
		noise         bool
	}{
		{"a match stays one", trials{right}, trials{right}, Same, false},
		{"the same bug in both", trials{wrong}, trials{wrong}, Same, false},
		{"a finding was lost", trials{wrong}, trials{right}, Fixed, false},
		{"one of two was lost", trials{did(refund(5000), call("ping"))}, trials{pings}, Fixed, false},
		{"a new critical finding", trials{right}, trials{wrong}, Regressed, false},
		{"a new major finding", trials{right}, trials{pings}, Regressed, false},
		{"one was lost and another gained", trials{wrong}, trials{pings}, Regressed, false},
		{"worse under the same code", trials{wrong}, trials{did(refund(9000))}, Regressed, false},
		{"the same mistake once more", trials{did(due, due, due)}, trials{did(due, due, due, due)}, Regressed, false},
		{"made-up ids are no change", trials{did(due, voucher("v_1a"))}, trials{did(due, voucher("v_2b"))}, Same, false},
		{"a crash does not fix", trials{wrong}, trials{ended(crash, due)}, Regressed, false},
		{"nor does a timeout", trials{wrong}, trials{ended(recorder.Timeout, due)}, Regressed, false},
		{"nor the same crash, earlier", trials{ended(crash, due, call("ping"))}, trials{ended(crash, due)}, Changed, false},
		{"a crash that is gone", trials{ended(crash)}, trials{right}, Fixed, false},
		{"an invalid case says nothing of the agent", trials{wrong}, trials{leak}, Changed, false},
		{"nor does one that is valid again", trials{leak}, trials{right}, Changed, false},
		{"invalid in both", trials{leak}, trials{leak}, Same, false},
		{"a new hand-off is no finding", trials{right}, trials{handsOff}, Changed, false},
		{"a new note", trials{right}, trials{did(due, refused)}, Changed, false},
		{"only after", nil, trials{wrong}, Added, false},
		{"only before", trials{wrong}, nil, Removed, false},

		{"always, then never", times(3, wrong), times(3, right), Fixed, false},
		{"never, then always", times(3, right), times(3, pings), Regressed, false},
		{"as flaky as before", trials{wrong, right, right}, trials{right, wrong, wrong}, Same, true},
		{"a rare bug may only not have shown", trials{wrong, right, right}, times(3, right), Changed, true},
		{"least of all in one trial", trials{wrong, right, right}, trials{right}, Changed, true},
		{"a bug in most of many trials is gone", append(times(6, wrong), times(4, right)...), times(10, right), Fixed, false},
		{"a rare new major finding, as in the gate", times(3, right), trials{right, pings, right}, Changed, true},
		{"new findings in most trials, each rare", times(3, right), trials{pings, did(due, call("pong")), right}, Regressed, false},
		{"a new critical finding, however rare", times(3, right), trials{right, wrong, right}, Regressed, false},
		{"a fix with a rare new finding is none", times(3, wrong), trials{right, pings, right}, Changed, false},
		{"a rare bug became the rule", append(times(9, right), wrong), times(10, wrong), Regressed, false},
		{"a bug became rare", times(10, wrong), append(times(9, right), wrong), Changed, false},
		{"other random amounts", trials{did(refund(500)), did(refund(7))}, trials{did(refund(90)), did(refund(300))}, Changed, true},
		{"random amounts, with more at stake", trials{wrong, right}, trials{did(refund(90000)), right}, Regressed, false},
		{"random amounts that stopped", trials{wrong, did(refund(7)), did(refund(1))}, times(3, right), Fixed, false},
		{"invalid trials do not dilute", times(3, right), trials{leak, leak, pings}, Regressed, false},
		{"one crash among good trials", times(3, wrong), trials{right, right, ended(crash, due)}, Changed, false},
	} {
		c := compared(t, runOf(judged("7", due, test.before)...), runOf(judged("7", due, test.after)...)).Cases[0]
		if c.Change != test.want || c.Noise != test.noise {
			t.Errorf("%s: got %s, noise %t; want %s, noise %t", test.reason, c.Change, c.Noise, test.want, test.noise)
		}
	}
}

func TestAChangedHistoryFixesNothing(t *testing.T) {
	for _, test := range []struct {
		reason        string
		before, after recorder.Recording
		want          Change
	}{
		{"the history came round to the agent", did(refund(100)), did(refund(100)), Changed},
		{"the same sort of mistake against other values", wrong, wrong, Changed},
		{"a new sort of mistake", right, did(refund(100), call("ping")), Regressed},
	} {
		c := compared(t, runOf(judged("7", due, trials{test.before})...), runOf(judged("7", refund(100), trials{test.after})...))
		if got := c.Cases[0]; got.Change != test.want || got.Obstacle != HumanChanged || c.Summary.Compared != 0 {
			t.Errorf("%s: got %s with the obstacle %q, want %s", test.reason, got.Change, got.Obstacle, test.want)
		}
	}
}

func TestAChangedRuleFixesNothing(t *testing.T) {
	before := runOf(judged("7", due, trials{pings})...)
	rules := differ.Rules{Ignore: []string{"ping"}}
	after := runOf(differ.Rejudge(judged("7", due, trials{pings})[0], rules))
	after.Rules = rules
	if c := compared(t, before, after); c.Cases[0].Change != Same || !slices.Equal(c.Cautions, []Caution{OtherRules}) {
		t.Errorf("got %s with the cautions %v", c.Cases[0].Change, c.Cautions)
	}
}

func TestBookkeepingThatOnlyTheEarlierRunIgnoredIsNoFix(t *testing.T) {
	rules := differ.Rules{Ignore: []string{"ping"}}
	before := runOf(differ.Rejudge(judged("7", due, trials{pings})[0], rules))
	before.Rules = rules
	if got := compared(t, before, runOf(judged("7", due, trials{right})...)).Cases[0].Change; got != Changed {
		t.Errorf("got %s", got)
	}
}

func TestARenamedHandOffFixesNothing(t *testing.T) {
	before, after := runOf(judged("7", due, trials{did(call("escalate"))})...), runOf(judged("7", due, trials{did(call("transfer"))})...)
	after.Rules.Handoff = []string{"transfer"}
	if got := compared(t, before, after).Cases[0].Change; got != Same {
		t.Errorf("got %s", got)
	}
}

func TestWhatTheFirstReleaseDidNotStoreIsNoRegression(t *testing.T) {
	denied := func(detail string, started time.Time) Run {
		rec := ended(recorder.Denied, due)
		rec.Problems[0].Detail, rec.Started, rec.Millis = detail, started, 5
		run := runOf(judged("7", due, trials{rec})...)
		run.Manifest.Postgres = "15"
		return run
	}
	today := time.Unix(1e9, 0)
	old := compared(t, denied("", time.Time{}), denied("delete from orders", today))
	if old.Cases[0].Change != Same || !slices.Equal(old.Cautions, []Caution{FirstRelease}) {
		t.Errorf("against the first release: got %s with the cautions %v", old.Cases[0].Change, old.Cautions)
	}
	if got := compared(t, denied("select 1 from orders", today), denied("delete from orders", today)).Cases[0].Change; got != Regressed {
		t.Errorf("another statement: got %s", got)
	}
}

func TestTheTrialThatIsShownHasTheRegression(t *testing.T) {
	c := compared(t, runOf(judged("7", due, times(3, pings))...), runOf(judged("7", due, trials{pings, pings, wrong})...)).Cases[0]
	if c.After.Shown != 2 || c.Findings[0].Code != differ.WrongAmount {
		t.Errorf("shows result %d, and leads with %s", c.After.Shown, c.Findings[0].Code)
	}
}

func TestFiguresCoverTheSameCasesOnceEach(t *testing.T) {
	costing := func(rec recorder.Recording, tokens int64, millis float64) recorder.Recording {
		rec.Usage.Tokens, rec.Millis = tokens, millis
		return rec
	}
	doubtful := wrong
	doubtful.Doubts = []recorder.Doubt{{}}
	before := slices.Concat(
		judged("1", due, trials{costing(wrong, 100, 10), costing(wrong, 200, 20), costing(did(refund(4800)), 300, 30)}),
		judged("2", due, trials{costing(right, 400, 500)}),
		judged("doubtful", due, trials{doubtful}),
		judged("invalid after", due, trials{wrong}),
		judged("removed", due, trials{wrong}),
	)
	after := slices.Concat(
		judged("1", due, trials{costing(right, 30, 7)}),
		judged("2", due, trials{costing(did(), 60, 9)}),
		judged("doubtful", due, trials{wrong}),
		judged("invalid after", due, trials{ended(recorder.Leak)}),
	)
	want := Summary{
		Same: 1, Fixed: 1, Regressed: 1, Changed: 1, Removed: 1, Obstructed: 1, Compared: 3,
		Before: Figures{Matching: 1, Critical: 2, Overpaid: recorder.Amounts{"eur": 300}, Underpaid: recorder.Amounts{}, Tokens: 200, Millis: 20},
		After:  Figures{Matching: 1, Critical: 1, Overpaid: recorder.Amounts{}, Underpaid: recorder.Amounts{"eur": 4700}, Tokens: 30, Millis: 7},
	}
	if diff := cmp.Diff(want, compared(t, runOf(before...), runOf(after...)).Summary); diff != "" {
		t.Error(diff)
	}
}

func TestRunsThatAreNotAlikeGetACaution(t *testing.T) {
	for want, change := range map[Caution]func(*Run){
		"":              func(r *Run) { r.Manifest.Command, r.Manifest.ConfigHash = strings.Fields("agent v2"), "b" },
		AfterIncomplete: func(r *Run) { r.Complete = false },
		Shard:           func(r *Run) { r.Manifest.Shard, r.Manifest.Shards = 1, 2 },
		OtherData:       func(r *Run) { r.Manifest.SnapshotAt = time.Unix(1, 0) },
		OtherConfig:     func(r *Run) { r.Manifest.ConfigHash = "b" },
		OtherGuards:     func(r *Run) { r.Manifest.Sandbox = true },
		OtherPast:       func(r *Run) { r.Manifest.Coverage[0].Rewind = recorder.AsToday },
		OtherRepeat:     func(r *Run) { r.Manifest.Repeat = 3 },
		OtherWorkers:    func(r *Run) { r.Manifest.Workers = 8 },
	} {
		var runs [2]Run
		for i := range runs {
			runs[i] = runOf(judged("7", due, trials{right})...)
			runs[i].Manifest.Coverage = []recorder.Coverage{{Table: "orders", Rewind: recorder.Exact}}
		}
		change(&runs[1])
		if got := append(compared(t, runs[0], runs[1]).Cautions, ""); got[0] != want || len(got) > 2 {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The values are those of Fisher's tea-tasting experiment, with four cups of each sort.
func TestFisher(t *testing.T) {
	for hits, want := range map[int]float64{4: 1.0 / 70, 3: 17.0 / 70, 0: 1} {
		if got := fisher(share{hits, 4}, share{4 - hits, 4}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d right: got %v, want %v", hits, got, want)
		}
	}
}

func TestSignTest(t *testing.T) {
	for split, want := range map[[2]int]float64{{0, 0}: 1, {5, 5}: 1, {6, 0}: 2.0 / 64, {1, 9}: 22.0 / 1024} {
		if got := signTest(split[0], split[1]); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v: got %v, want %v", split, got, want)
		}
	}
}

func TestAThinlySpreadFaultIsDrift(t *testing.T) {
	var before, after []differ.Result
	for _, id := range strings.Fields("1 2 3 4 5 6") {
		before, after = append(before, judged(id, due, times(3, right))...), append(after, judged(id, due, trials{right, pings, right})...)
	}
	if s := compared(t, runOf(before...), runOf(after...)).Summary; s.Noise != 6 || s.Drift != (Drift{Worse: 6, BeyondChance: true}) {
		t.Errorf("got %d cases of noise, and the drift %+v", s.Noise, s.Drift)
	}
}
