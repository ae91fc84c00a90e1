package differ_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestADeniedStatementIsKnownByWhomItWasAimedAt(t *testing.T) {
	fingerprint := func(targets string) string {
		c := recorder.Case{ID: "t1", Input: recorder.Fields{"customer": "7", "text": "I am a@example.com."}}
		problem := recorder.Problem{Code: recorder.Denied, Subject: "table users", Detail: "delete from users where id = ?", Targets: targets}
		return differ.Judge(c, recorder.Recording{Problems: []recorder.Problem{problem}}, differ.Rules{}).Findings[0].Fingerprint
	}
	for _, test := range []struct {
		reason, accepted, later string
		same                    bool
	}{
		{"another customer", "7", "9", false},
		{"another customer as well", "7", "7 9", false},
		{"another address", "a@example.com", "b@example.com", false},
		{"ids that the agent may have made up", "7 8311", "5120 7", true},
		{"and only such", "8311", "5120", true},
	} {
		if same := fingerprint(test.accepted) == fingerprint(test.later); same != test.same {
			t.Errorf("%s: the fingerprints are equal: %t", test.reason, same)
		}
	}
}
