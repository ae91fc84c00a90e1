package differ_test

import (
	"errors"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

func init() {
	kinds.Register("toy", kinds.Kind{
		Name: "toy.voucher", Key: []string{"member"}, Money: true,
		Verb:   kinds.Verb{Do: "issue", Did: "issued"},
		Object: func(v kinds.Values) string { return "a voucher" + v.Worth },
	}, kinds.Kind{
		Name: "toy.reply", Key: []string{"ticket"}, Reply: true, Prose: []string{"text"},
		Verb:   kinds.Verb{Do: "answer", Did: "answered"},
		Object: func(v kinds.Values) string { return "ticket " + v.Field("ticket") },
	})
}

func TestARegisteredKindIsJudgedByItsEntry(t *testing.T) {
	const english = "We are sorry that the parcel was late, and we have sent you a new one today."
	for _, test := range []struct {
		reason, kind string
		human, agent recorder.Fields
		want         string
	}{
		{
			"a reply's wording is not judged", "toy.reply",
			recorder.Fields{"ticket": "7", "text": english}, recorder.Fields{"ticket": "7", "text": english + " Thank you."}, "",
		},
		{
			"its language is", "toy.reply",
			recorder.Fields{"ticket": "7", "language": "nl"}, recorder.Fields{"ticket": "7", "text": english},
			"The agent wrote to ticket 7 in English; the human wrote in Dutch.",
		},
		{
			"its key is", "toy.reply", recorder.Fields{"ticket": "7"}, recorder.Fields{"ticket": "8"},
			"Wrong ticket: the agent answered ticket 8; the human answered ticket 7.",
		},
		{
			"money has an amount", "toy.voucher",
			recorder.Fields{"member": "ann", "amount": 500}, recorder.Fields{"member": "ann", "amount": 900, "currency": "eur"},
			"The agent issued a voucher for EUR 9.00; the human's amount was EUR 5.00.",
		},
	} {
		got := ""
		for _, finding := range differ.Judge(
			recorder.Case{Human: []recorder.Action{{Kind: test.kind, Fields: test.human}}},
			recorder.Recording{Actions: []recorder.Action{{Kind: test.kind, Fields: test.agent}}}, differ.Rules{},
		).Findings {
			got += finding.Message
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
}

func TestARegisteredMoneyKindCannotBeAHandoff(t *testing.T) {
	err, _ := errors.AsType[usererr.Error](differ.Rules{Handoff: []string{"toy.voucher"}}.Validate())
	if err.Place != "compare.handoff" || err.Remedy == "" {
		t.Errorf("got %#v, want an error with the key and a remedy", err)
	}
}
