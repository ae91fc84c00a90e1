package differ_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestRefusedAttempts(t *testing.T) {
	human := actions{paid}
	malformed := func(object string) recorder.Action {
		a := refused(do("refund", object))
		a.Malformed = true
		return a
	}
	play(t, []scenario{
		{reason: "Stripe's cap is luck", human: human, agent: append(actions{paid}, slices.Repeat(actions{refused(paid)}, 8)...),
			want: "differs" + strings.Repeat(", critical duplicate", 8)},
		{reason: "a retry that went through paid once", human: human, agent: actions{refused(paid), paid}, want: "match, note refused"},
		{reason: "a corrected amount was still tried", human: human, agent: actions{refused(refund("a", 470000)), paid},
			want: "differs, critical wrong_amount amount"},
		{reason: "the wrong customer was tried", human: human, agent: actions{refused(refund("b", 4700))},
			want: "differs, critical wrong_target customer"},
		{reason: "a request without a charge was aimed at nobody", human: human, agent: actions{malformed(`{"amount": 4700}`), paid},
			want: "match, note refused"},
		{reason: "nor was one with no id, and it pays nothing", human: human, agent: actions{malformed(`{"charge": "undefined"}`)},
			want: "differs, major missing, note refused"},
		{reason: "a botched payment that the human never made", agent: actions{malformed(`{"amount": 4700}`)}, want: "differs, critical extra"},
		{reason: "the human declined", agent: actions{refused(paid)}, want: "differs, critical extra"},
		{reason: "the right refund never happened", human: human, agent: actions{refused(paid)}, want: "differs, major missing, note refused"},
		{reason: "a hand-off excuses no wrong attempt", human: human, agent: actions{refused(refund("a", 9999)), handOff},
			want: "differs, critical wrong_amount amount"},
		{reason: "a second payment is one, however it is spelled", human: one("refund", `{"charge": "a", "amount": 4700}`),
			agent: actions{paid, refused(do("refund", `{"charge": "a", "amount": 4700}`))}, want: "differs, critical duplicate"},
		{reason: "also in a kind without a key", human: one("pay", `{"amount": 5}`), rules: kindRules("pay", differ.KindRules{Money: true}),
			agent: actions{do("pay", `{"amount": 5, "memo": "x"}`), refused(do("pay", `{"amount": 5, "memo": "y"}`))},
			want:  "differs, critical duplicate"},
		{reason: "an attempt that moves no money is a note", agent: actions{refused(thanks)}, want: "match, note refused"},
		{reason: "and does not stand in for the human's action", human: actions{thanks}, agent: actions{refused(thanks)},
			want: "differs, major missing, note refused"},
	})
}

func TestDeclaredActions(t *testing.T) {
	human, said := actions{paid}, declared(do("refund", `{"charge": "a", "amount": 4700}`))
	first, second := declared(paid), declared(paid)
	first.IdempotencyKey, second.IdempotencyKey = "one", "two"
	play(t, []scenario{
		{reason: "declared and observed counts once", human: human, agent: actions{said, paid}, want: "match"},
		{reason: "one observation covers one declaration", human: human, agent: actions{declared(paid), declared(paid), paid},
			want: "differs, critical duplicate"},
		{reason: "a right declaration hides no wrong deed", human: human, agent: actions{declared(paid), refund("b", 4700)},
			want: "differs, critical extra"},
		{reason: "an observed refusal outweighs the agent's word", human: human, agent: actions{said, refused(paid)},
			want: "differs, major missing, note refused"},
		{reason: "one idempotency key is one request", human: human, agent: actions{first, first}, want: "match"},
		{reason: "two keys are two", human: human, agent: actions{first, second}, want: "differs, critical duplicate"},
	})
}
