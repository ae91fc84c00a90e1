package gate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
)

func decisions(entry gate.Entry) map[recorder.Code]gate.Decision {
	decided := map[recorder.Code]gate.Decision{}
	for _, f := range entry.Findings {
		if f.Decision != "" {
			decided[f.Code] = f.Decision
		}
	}
	return decided
}

func TestDecisionsAreRecordedCarriedAndWithdrawn(t *testing.T) {
	results := run{"1": {did(refund(1), label("other"))}}.results()
	critical, major := results[0].Findings[0].Fingerprint, results[0].Findings[1].Fingerprint
	entry, accepted := gate.NewEntry(results...), gate.Review{Decision: gate.Accepted}
	expect := func(step string, entry gate.Entry, want map[recorder.Code]gate.Decision) {
		t.Helper()
		if diff := cmp.Diff(want, decisions(entry)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", step, diff)
		}
	}

	if err := entry.Decide(accepted, false); !errors.Is(err, gate.ErrCritical) {
		t.Errorf("got %v for a critical finding, want ErrCritical", err)
	}
	if entry.Decide(accepted, true, major, "absent") == nil || entry.Decide(gate.Review{Decision: "fine"}, true) == nil {
		t.Error("an unknown fingerprint or decision was taken")
	}
	expect("refusals", entry, map[recorder.Code]gate.Decision{})

	must(t, entry.Decide(accepted, false, major))
	must(t, entry.Decide(gate.Review{Decision: gate.KnownBug}, true, critical))
	if err := entry.Decide(accepted, false, critical); !errors.Is(err, gate.ErrCritical) {
		t.Errorf("got %v for accepting a critical known bug, want ErrCritical", err)
	}
	baseline := gate.NewBaseline(differ.Rules{})
	must(t, baseline.Put(entry))
	entry.Withdraw(major)
	expect("withdrawn", entry, map[recorder.Code]gate.Decision{differ.WrongAmount: gate.KnownBug})

	later := gate.NewEntry(run{"1": {did(refund(2), label("other"))}}.results()...)
	expect("carried", baseline.Carry(later), map[recorder.Code]gate.Decision{differ.WrongValue: gate.Accepted})
}

func TestOneBadTrialMakesACaseUnacceptable(t *testing.T) {
	for _, code := range []recorder.Code{recorder.AgentError, recorder.Leak} {
		entry := gate.NewEntry(run{"1": {did(human...), with(did(), code), did(human...)}}.results()...)
		decided, put := entry.Decide(gate.Review{Decision: gate.KnownBug}, true), gate.NewBaseline(differ.Rules{}).Put(entry)
		if !errors.Is(decided, gate.ErrUnacceptable) || !errors.Is(put, gate.ErrUnacceptable) {
			t.Errorf("%s: got %v and %v, want ErrUnacceptable", code, decided, put)
		}
	}
}

func TestEntriesDoNotDependOnTheOrderOfResults(t *testing.T) {
	results := run{"9": {did(), did(escalate)}, "10": {did(refund(1)), did(human...)}}.results()
	want, err := gate.Entries(each(results))
	must(t, err)
	slices.Reverse(results)
	got, err := gate.Entries(each(results))
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" || got[0].Case != "10" || got[1].Verdict != differ.Differs {
		t.Errorf("got %+v, want case 10 first and the worst verdicts (-first +reversed):\n%s", got, diff)
	}
}

func TestAddressesInNamesStayOut(t *testing.T) {
	votes := func(vote string) []recorder.Action {
		return []recorder.Action{{Kind: "poll", Fields: recorder.Fields{"ann@example.com": vote, "by": map[string]any{"Annie": vote}}}}
	}
	baseline := gate.NewBaseline(differ.Rules{})
	agent := append(votes("never"), recorder.Action{Kind: "Tell Annie that it broke"}, recorder.Action{Kind: "mail:ann@example.com"})
	must(t, baseline.Put(gate.NewEntry(differ.Judge(recorder.Case{ID: "1", Human: votes("yes")}, did(agent...), differ.Rules{}))))
	data, err := baseline.Marshal()
	must(t, err)
	if text := strings.ToLower(string(data)); strings.Count(text, "wrong_value") != 2 || strings.Contains(text, "ann") {
		t.Errorf("want two wrong values and no name in:\n%s", data)
	}
}

func TestAFalseClaimKeepsWhatWasFalse(t *testing.T) {
	claim := differ.Finding{Code: differ.FalseClaim, Kind: "email", Field: "refund.amount"}
	if got := gate.NewEntry(differ.Result{Findings: []differ.Finding{claim}}).Findings[0].Field; got != claim.Field {
		t.Errorf("got %q, which the gate would word as a refund that was never made", got)
	}
}

func TestHashRules(t *testing.T) {
	hash := func(ignore ...string) string { return gate.HashRules(differ.Rules{Ignore: ignore}) }
	if hash("a", "b") != hash("b", "a") || hash("a", "b") == hash("a") {
		t.Error("the hash must follow a list's content, and not its order")
	}
	if gate.HashRules(differ.Rules{Handoff: []string{}}) == hash() {
		t.Error("no hand-off kinds are not the default ones")
	}
}

func TestParseRefuses(t *testing.T) {
	const entry = `{"case": "1", "verdict": "differs", "human": "h", "findings": [{"fingerprint": "f", "decision": "accepted"}]}`
	const sound = `{"format": 1, "compare": "c",` + "\n" + `"cases": [` + entry + `]}`
	_, err := gate.ParseBaseline([]byte(sound))
	must(t, err)
	for _, test := range []struct{ old, new, want string }{
		{sound, "", "line 1"},
		{sound, "{}", `lacks "format"`},
		{sound, sound + "{}", "line 2"},
		{"\n", "\n<<<<<<< HEAD\n", "merge conflict"},
		{`"format": 1`, `"format": 2`, "Upgrade"},
		{`"case": "1"`, `"case": 1`, "line 2: this number"},
		{`"decision"`, `"decison"`, `unknown field "decison"`},
		{"accepted", "rejected", `"rejected"`},
		{"differs", "error", "cannot be accepted"},
		{"differs", "good", "not a verdict"},
		{`"fingerprint": "f", `, "", `lacks "fingerprint"`},
		{entry, entry + "," + entry, "case 1 is in it twice"},
	} {
		if _, err := gate.ParseBaseline([]byte(strings.Replace(sound, test.old, test.new, 1))); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %q for %q: got %v, want an error with %q", test.new, test.old, err, test.want)
		}
	}
}
