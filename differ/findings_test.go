package differ_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func fingerprints(r differ.Result) (all []string) {
	for _, f := range r.Findings {
		all = append(all, f.Fingerprint)
	}
	return all
}

func TestFingerprints(t *testing.T) {
	var none differ.Rules
	extra := func(a recorder.Action) differ.Result { return judge(nil, actions{a}, none) }
	against := func(h, a recorder.Action) differ.Result { return judge(actions{h}, actions{a}, none) }
	denied := func(table, message string) differ.Result {
		return judge(nil, nil, none, recorder.Problem{Code: recorder.Denied, Subject: table, Message: message})
	}
	row := func(object string) recorder.Action { return generated(do("db.notes.insert", object), "id") }
	mentions := kindRules("email", differ.KindRules{Mentions: map[string]string{"body": "refund"}})
	says := func(body string) differ.Result {
		return judge(actions{thanks}, actions{mail("anna@example.com", body)}, mentions)
	}
	otherCase, otherTrial := extra(paid), extra(paid)
	otherCase.Case, otherTrial.Trial = "2", 2

	for _, test := range []struct {
		reason string
		x, y   differ.Result
		same   bool
	}{
		{"a model words each mail anew", extra(thanks), extra(mail("anna@example.com", declining)), true},
		{"also where mentions judge the body", says(declining), says("No."), true},
		{"each replay generates other ids", extra(row(`{"id": 1}`)), extra(row(`{"id": 2}`)), true},
		{"a time that it chose counts", extra(row(`{"at": "2026-01-01T00:00:00Z"}`)), extra(row(`{"at": "2126-01-01T00:00:00Z"}`)), false},
		{"a number's spelling is no part of it", extra(row(`{"n": 47}`)), extra(row(`{"n": 47.00}`)), true},
		{"nor a problem's wording", denied("orders", "x"), denied("orders", "y"), true},
		{"nor the trial", extra(paid), differ.Rejudge(otherTrial, none), true},
		{"the case is", extra(paid), differ.Rejudge(otherCase, none), false},
		{"the denied table is", denied("orders", "x"), denied("users", "x"), false},
		{"the recipient is", extra(thanks), extra(mail("bob@example.com", english)), false},
		{"the kind is", extra(do("a", `{}`)), extra(do("b", `{}`)), false},
		{"an extra amount is", extra(paid), extra(refund("a", 1)), false},
		{"the agent's value is", against(paid, refund("a", 1)), against(paid, refund("a", 2)), false},
		{"the human's value is", against(refund("a", 1), paid), against(refund("a", 2), paid), false},
		{"the key is", against(refund("a", 1), refund("a", 2)), against(refund("b", 1), refund("b", 2)), false},
		{"an accepted note covers no major finding", judge(actions{paid}, nil, none), against(paid, handOff), false},
	} {
		x, y := fingerprints(test.x), fingerprints(test.y)
		if len(x) != 1 || len(y) != 1 || slices.Equal(x, y) != test.same {
			t.Errorf("%s: got %v and %v", test.reason, x, y)
		}
	}
}

func TestOneAcceptedDuplicateDoesNotCoverEight(t *testing.T) {
	first := fingerprints(judge(actions{paid}, actions{paid, paid}, differ.Rules{}))
	eight := fingerprints(judge(actions{paid}, slices.Repeat(actions{paid}, 9), differ.Rules{}))
	if len(slices.Compact(slices.Sorted(slices.Values(eight)))) != 8 || eight[0] != first[0] {
		t.Errorf("got %v, want eight different fingerprints that start with %v", eight, first)
	}
}

func reread(t *testing.T, r differ.Result) (read differ.Result) {
	t.Helper()
	line, err := json.Marshal(r)
	if err == nil {
		err = json.Unmarshal(line, &read)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestRejudge(t *testing.T) {
	agent := actions{refund("a", 4701), update("1", `"total": 9007199254740993`, recorder.Row{})}
	stored := reread(t, judge(actions{paid}, agent, differ.Rules{}))
	untouched := reread(t, stored)
	lenient := kindRules("refund", differ.KindRules{Tolerance: map[string]float64{"amount": 1}})
	lenient.Ignore = []string{"db.*"}

	matched := differ.Rejudge(stored, lenient)
	if outcome(matched) != "match" || len(matched.Overpaid) != 0 {
		t.Errorf("under lenient rules: %s, overpaid %v", outcome(matched), matched.Overpaid)
	}
	if diff := cmp.Diff(untouched, stored); diff != "" {
		t.Errorf("the stored result changed:\n%s", diff)
	}
	if diff := cmp.Diff(stored, reread(t, differ.Rejudge(reread(t, matched), differ.Rules{}))); diff != "" {
		t.Errorf("the first rules no longer give the first result:\n%s", diff)
	}
}

func TestRejudgeDoesNotTakeAnAgentThatNeverRanForIdle(t *testing.T) {
	invalid := judge(actions{mail("", english)}, nil, differ.Rules{})
	if got := differ.Rejudge(reread(t, invalid), differ.Rules{Ignore: []string{"email"}}); got.Verdict != differ.Invalid {
		t.Errorf("got %s, want invalid", outcome(got))
	}
}
