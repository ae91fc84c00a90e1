package gate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestCheck(t *testing.T) {
	var (
		right      = did(refund(4700), label("damage"))
		overpaid   = did(refund(9900), label("damage"))
		mislabeled = did(refund(4700), label("other"))
		twice      = did(refund(4700), refund(4700), label("damage"))
		handsOff   = did(escalate)
		leaked     = with(did(), recorder.Leak)
		crashed    = with(right, recorder.AgentError)
	)
	tests := []struct {
		reason   string
		reviewed run
		as       gate.Decision
		now      run
		want     string
	}{
		{"the same matches pass", run{"1": {right}}, gate.Accepted, run{"1": {right}}, "passed"},
		{"an accepted finding passes", run{"1": {overpaid}}, gate.Accepted, run{"1": {overpaid}}, "passed"},
		{"a known bug passes and is listed", run{"1": {overpaid}}, gate.KnownBug, run{"1": {overpaid}}, "passed; bug 1 wrong_amount"},
		{"an undecided finding is not reviewed", run{"1": {mislabeled}}, "", run{"1": {mislabeled}}, "failed; new 1 wrong_value"},
		{"a new major finding fails", run{"1": {right}}, gate.Accepted, run{"1": {mislabeled}}, "failed; new 1 wrong_value"},
		{
			"a new note does not", run{"1": {right}}, gate.Accepted,
			run{"1": {did(refund(4700), label("damage"), recorder.Action{Kind: "ping", Status: recorder.Refused})}}, "passed",
		},
		{
			"one case fixed and another broken leave the totals equal", run{"1": {overpaid}, "2": {right}}, gate.KnownBug,
			run{"1": {right}, "2": {overpaid}}, "failed; new 2 wrong_amount; fixed 1 wrong_amount",
		},
		{
			"a known bug with another amount is new, and not fixed", run{"1": {overpaid}}, gate.KnownBug,
			run{"1": {did(refund(9901), label("damage"))}}, "failed; new 1 wrong_amount",
		},
		{
			"one accepted duplicate does not cover two", run{"1": {twice}}, gate.Accepted,
			run{"1": {did(refund(4700), refund(4700), refund(4700), label("damage"))}}, "failed; new 1 duplicate",
		},
		{"an unreviewed match passes", run{"1": {right}}, gate.Accepted, run{"1": {right}, "2": {right}}, "passed"},
		{"an unreviewed hand-off fails", run{"1": {right}}, gate.Accepted, run{"1": {right}, "2": {handsOff}}, "failed; new 2 escalated"},
		{"a new hand-off fails", run{"1": {right}}, gate.Accepted, run{"1": {handsOff}}, "failed; new 1 escalated"},
		{"a reviewed hand-off passes", run{"1": {handsOff}}, gate.Accepted, run{"1": {handsOff}}, "passed"},
		{"a hand-off that is gone is fixed", run{"1": {handsOff}}, gate.Accepted, run{"1": {right}}, "passed; fixed 1 escalated"},
		{
			"an accepted finding does not hide that the agent now gives up", run{"1": {mislabeled}}, gate.Accepted,
			run{"1": {did(label("other"), escalate)}}, "failed; new 1 escalated",
		},
		{
			"an accepted hand-off does not cover doing nothing", run{"1": {handsOff}}, gate.Accepted,
			run{"1": {did()}}, "failed; new 1 missing; new 1 missing",
		},
		{
			"an error fails though its other findings are accepted", run{"1": {overpaid}}, gate.Accepted,
			run{"1": {with(overpaid, recorder.Timeout)}}, "failed; new 1 timeout",
		},
		{"a finding is not fixed by a crash", run{"1": {twice}}, gate.Accepted, run{"1": {crashed}}, "failed; new 1 agent_error"},
		{"an invalid case is not judged", run{"1": {right}}, gate.Accepted, run{"1": {right, leaked, right}}, "unjudged; invalid_case [1]"},
		{
			"an obstacle wins over a regression, which is still named", run{"1": {right}, "2": {right}}, gate.Accepted,
			run{"1": {overpaid}}, "unjudged; missing_case [2]; new 1 wrong_amount",
		},
		{"no results gate nothing", run{"1": {right}}, gate.Accepted, run{}, "unjudged; missing_case [1]; no_cases []"},
		{"an empty baseline gates nothing", run{}, gate.Accepted, run{"1": {right}}, "unjudged; no_baseline []"},

		{"a critical finding fails in any trial", run{"1": {right}}, gate.Accepted, run{"1": {right, right, twice}}, "failed; new 1 duplicate"},
		{"a major one in half fails", run{"1": {right}}, gate.Accepted, run{"1": {right, mislabeled}}, "failed; new 1 wrong_value"},
		{"in fewer it is flaky", run{"1": {right}}, gate.Accepted, run{"1": {right, mislabeled, right}}, "passed; flaky 1 wrong_value"},
		{"so is a rare error", run{"1": {right}}, gate.Accepted, run{"1": {right, right, crashed}}, "passed; flaky 1 agent_error"},
		{"and a rare hand-off", run{"1": {right}}, gate.Accepted, run{"1": {handsOff, right, right}}, "passed; flaky 1 escalated"},
		{
			"a case that goes wrong in another way each time is not flaky", run{"1": {right}}, gate.Accepted,
			run{"1": {mislabeled, crashed, handsOff}}, "failed; new 1 agent_error; new 1 escalated; new 1 wrong_value",
		},
		{
			"what any reviewed trial had is covered", run{"1": {right, mislabeled, handsOff}}, gate.Accepted,
			run{"1": {handsOff, mislabeled}}, "passed",
		},
	}
	for _, test := range tests {
		t.Run(test.reason, func(t *testing.T) {
			outcome, err := gate.Check(test.reviewed.baseline(t, test.as), test.now.manifest(), true, differ.Rules{}, each(test.now.results()))
			if got := digest(outcome); err != nil || got != test.want {
				t.Errorf("got %q and error %v, want %q", got, err, test.want)
			}
			if passed := test.want[:6] == "passed"; passed != (outcome.Err() == nil) {
				t.Errorf("Err is %v for %q", outcome.Err(), test.want)
			}
		})
	}
}

type input struct {
	baseline *gate.Baseline
	manifest recorder.Manifest
	complete bool
	rules    differ.Rules
	results  []differ.Result
}

func TestCheckOfTheRunAsAWhole(t *testing.T) {
	dropSecond := func(in *input) { in.manifest.Cases, in.results = in.manifest.Cases[:1], in.results[:2] }
	tests := []struct {
		reason string
		change func(*input)
		want   string
	}{
		{"nothing is amiss", func(*input) {}, "passed"},
		{"there is no baseline", func(in *input) { in.baseline = nil }, "unjudged; no_baseline []"},
		{"the run did not end", func(in *input) { in.complete = false }, "unjudged; incomplete []"},
		{"a line was lost", func(in *input) { in.results = in.results[:3] }, "unjudged; incomplete [2]"},
		{"a repeated line does not make up for it", func(in *input) { in.results[3] = in.results[2] }, "unjudged; incomplete [2]"},
		{"a full run lacks a case", dropSecond, "unjudged; missing_case [2]"},
		{"a run of named cases may", func(in *input) { dropSecond(in); in.manifest.Limited = true }, "passed"},
		{
			"but not one that was named", func(in *input) { in.results, in.manifest.Limited = in.results[:2], true },
			"unjudged; incomplete [2]",
		},
		{
			"skipping a case does not excuse it", func(in *input) { dropSecond(in); in.manifest.Skipped = map[string]string{"2": "red"} },
			"unjudged; skipped_case [2]",
		},
		{"the rules changed", func(in *input) { in.rules.Ignore = []string{"label"} }, "unjudged; rules_changed []"},
		{"the history changed", func(in *input) { in.results[0].Human = in.results[0].Human[:1] }, "unjudged; human_changed [1]"},
		{
			"only its order changed", func(in *input) { in.results[0].Human = []recorder.Action{label("damage"), refund(4700)} },
			"passed",
		},
		{"a verdict is unknown", func(in *input) { in.results[1].Verdict = "pending" }, "unjudged; invalid_case [1]"},
	}
	for _, test := range tests {
		t.Run(test.reason, func(t *testing.T) {
			right := did(human...)
			r := run{"1": {right, right}, "2": {right, right}}
			in := input{baseline: r.baseline(t, gate.Accepted), manifest: r.manifest(), complete: true, results: r.results()}
			test.change(&in)
			outcome, err := gate.Check(in.baseline, in.manifest, in.complete, in.rules, each(in.results))
			if got := digest(outcome); err != nil || got != test.want {
				t.Errorf("got %q and error %v, want %q", got, err, test.want)
			}
		})
	}
}

func TestUnreadableResultsNeverPass(t *testing.T) {
	r, damaged := run{"1": {did(human...)}}, errors.New("damaged")
	outcome, err := gate.Check(r.baseline(t, gate.Accepted), r.manifest(), true, differ.Rules{}, func(yield func(differ.Result, error) bool) {
		_ = yield(r.results()[0], nil) && yield(differ.Result{}, damaged)
	})
	if !errors.Is(err, damaged) || outcome.Err() == nil {
		t.Errorf("got error %v and outcome %v, want both to fail", err, outcome.Err())
	}
}

func TestOutcomeSurvivesJSON(t *testing.T) {
	before, now := run{"1": {did()}, "2": {did()}}, run{"1": {did(refund(1))}}
	want, err := gate.Check(before.baseline(t, gate.KnownBug), now.manifest(), true, differ.Rules{}, each(now.results()))
	must(t, err)
	data, err := json.Marshal(want)
	must(t, err)
	var got gate.Outcome
	must(t, json.Unmarshal(data, &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func digest(o gate.Outcome) string {
	parts := []string{string(o.Status)}
	for _, obstacle := range o.Obstacles {
		parts = append(parts, fmt.Sprint(obstacle.Reason, " ", obstacle.Cases))
	}
	for i, items := range [][]gate.Item{o.Regressions, o.Flaky, o.KnownBugs, o.Fixed} {
		for _, item := range items {
			parts = append(parts, fmt.Sprintf("%s %s %s", []string{"new", "flaky", "bug", "fixed"}[i], item.Case, item.Code))
		}
	}
	return strings.Join(parts, "; ")
}
