package differ_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestCheckHistory(t *testing.T) {
	pending, coloured := refund("a", 1), do("refund", `{"charge": "a", "amount": 1, "colour": "red"}`)
	pending.Status = "pending"
	for _, test := range []struct {
		reason string
		human  recorder.Action
		rules  differ.Rules
		faulty string
	}{
		{reason: "a whole refund is fine", human: paid},
		{reason: "a payment intent says as much as a charge", human: do("refund", `{"payment_intent": "pi_1", "amount": 1}`)},
		{reason: "a null charge would match any", human: do("refund", `{"charge": null, "customer": "c", "amount": 1}`), faulty: "charge"},
		{reason: "so would a null amount", human: do("refund", `{"charge": "a", "amount": null}`), faulty: "amount"},
		{reason: "or an absent one", human: do("credit", `{"customer": "c"}`), faulty: "amount"},
		{reason: "47.50 is not in minor units", human: do("refund", `{"charge": "a", "amount": 47.5}`), faulty: "amount"},
		{reason: "a dispute has its own amount", human: do("dispute.close", `{"dispute": "dp_1"}`)},
		{reason: "a mail needs a recipient", human: mail(" ", english), faulty: "to"},
		{reason: "an update needs its row", human: do("db.orders.update", `{"id": null, "status": "x"}`), faulty: "id"},
		{reason: "an empty delete would match any", human: do("db.orders.delete", `{}`), faulty: "key"},
		{reason: "a configured key is needed too", human: do("ship", `{}`), rules: kindRules("ship", differ.KindRules{Key: []string{"order"}}),
			faulty: "order"},
		{reason: "no agent could give an unknown field", human: coloured, faulty: "colour"},
		{reason: "unless it is ignored", human: coloured, rules: kindRules("refund", differ.KindRules{Ignore: []string{"colour"}})},
		{reason: "an ignored kind is not checked", human: mail("", ""), rules: differ.Rules{Ignore: []string{"email"}}},
		{reason: "an action needs a kind", human: do("", `{}`), faulty: "kind"},
		{reason: "and a status that has a meaning", human: pending, faulty: "status"},
	} {
		var subjects []string
		for _, problem := range differ.CheckHistory(recorder.Case{Human: actions{test.human}}, test.rules) {
			subjects = append(subjects, problem.Subject)
		}
		if got := strings.Join(subjects, ", "); got != test.faulty {
			t.Errorf("%s: faults in %q, want %q", test.reason, got, test.faulty)
		}
		if verdict := judge(actions{test.human}, actions{test.human}, test.rules).Verdict; (verdict == differ.Invalid) != (test.faulty != "") {
			t.Errorf("%s: the verdict is %s", test.reason, verdict)
		}
	}
}
