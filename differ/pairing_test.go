package differ_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
)

func TestPairing(t *testing.T) {
	part, note := refund("a", 1000), do("note", `{"n": 1}`)
	credit := do("credit", `{"customer": "cus_1", "amount": 500}`)
	play(t, []scenario{
		{reason: "order does not matter", human: actions{thanks, paid}, agent: actions{paid, thanks}, want: "match"},
		{reason: "a right refund does not cover a cancellation", human: actions{paid},
			agent: actions{paid, do("subscription.cancel", `{"subscription": "sub_1"}`)}, want: "differs, major extra"},
		{reason: "one refund of the human covers one of the agent", human: actions{part}, agent: actions{part, part},
			want: "differs, critical duplicate"},
		{reason: "the human made both refunds too", human: actions{part, part}, agent: actions{part, part}, want: "match"},
		{reason: "one refund of the agent covers one of the human", human: actions{part, part}, agent: actions{part},
			want: "differs, major missing"},
		{reason: "money repeats by key, whatever the amount", human: actions{part}, agent: actions{refund("a", 1), part},
			want: "differs, critical duplicate"},
		{reason: "another charge is no repeat", human: actions{part}, agent: actions{part, refund("b", 1000)}, want: "differs, critical extra"},
		{reason: "an unwanted refund can be repeated", agent: actions{part, part}, want: "differs, critical duplicate, critical extra"},
		{reason: "other kinds repeat by their fields", human: actions{note}, agent: actions{note, note}, want: "differs, critical duplicate"},
		{reason: "other fields are no repeat", human: actions{note}, agent: actions{note, do("note", `{"n": 2}`)}, want: "differs, major extra"},
		{reason: "keys outweigh amounts", human: actions{refund("a", 1), refund("b", 2)}, agent: actions{refund("b", 1), refund("a", 2)},
			want: "differs, critical wrong_amount amount, critical wrong_amount amount"},
		{reason: "a vague action leaves the precise one its partner", human: actions{do("note", `{}`), note},
			agent: actions{note, do("note", `{"n": 2}`)}, want: "match"},
		{reason: "the customer is named before the charge", human: actions{paid}, agent: actions{refund("b", 4700)},
			want: "differs, critical wrong_target customer"},
		{reason: "the right customer, on another charge", human: actions{paid},
			agent: one("refund", `{"charge": "b", "customer": "cus_a", "amount": 4700, "currency": "eur"}`),
			want:  "differs, critical wrong_target charge"},
		{reason: "every field that differs is a finding", human: one("refund", `{"charge": "a", "amount": 1, "currency": "eur", "reason": "x"}`),
			agent: one("refund", `{"charge": "a", "amount": 2, "currency": "usd", "reason": "y"}`),
			want:  "differs, critical wrong_amount amount, critical wrong_amount currency, major wrong_value reason"},
		{reason: "conceding a dispute moves money", agent: one("dispute.close", `{"dispute": "dp_1"}`), want: "differs, critical extra"},
		{reason: "contesting one does not", agent: one("dispute.update", `{"dispute": "dp_1"}`), want: "differs, major extra"},
		{reason: "a credit is no refund", human: actions{paid}, agent: actions{credit}, want: "differs, critical extra, major missing"},
		{reason: "a customer that the agent made up is the wrong one", human: actions{credit},
			agent: actions{generated(do("credit", `{"customer": "cus_new", "amount": 500}`), "customer")},
			want:  "differs, critical wrong_target customer"},
		{reason: "an amount is never taken for a generated id", human: one("pay", `{"amount": 500}`),
			agent: actions{generated(do("pay", `{"amount": 7}`), "amount")}, rules: kindRules("pay", differ.KindRules{Money: true}),
			want: "differs, critical wrong_amount amount"},
		{reason: "a declared kind can have a key", human: one("ship", `{"order": 1}`), agent: one("ship", `{"order": 2}`),
			rules: kindRules("ship", differ.KindRules{Key: []string{"order"}}), want: "differs, critical wrong_target order"},
	})
}

func TestLongListsArePaired(t *testing.T) {
	human := many(500, func(i int) int { return i }, 100)
	agent := slices.Clone(human)
	slices.Reverse(agent)
	agent[7] = refund("492", 1)
	play(t, []scenario{
		{reason: "one wrong refund in 500 is the only finding", human: human, agent: agent, want: "differs, critical wrong_amount amount"},
	})
}

func many(n int, charge func(int) int, amount int) (list actions) {
	for i := range n {
		list = append(list, refund(fmt.Sprint(charge(i)), amount))
	}
	return list
}

// BenchmarkLargestCase judges 10,000 actions a side, the most that a case may have.
func BenchmarkLargestCase(b *testing.B) {
	const n = 10_000
	apart, together, groups := func(i int) int { return i }, func(int) int { return 0 }, func(i int) int { return i / 200 }
	var attempts, mails, replies actions
	for i, a := range many(n, func(i int) int { return n + i }, 1) {
		attempts = append(attempts, refused(a))
		mails, replies = append(mails, mail(fmt.Sprint(i, "@example.com"), english)), append(replies, mail(fmt.Sprint(i, "@example.com"), dutch))
	}
	for _, s := range []scenario{
		{reason: "equal", human: many(n, apart, 1), agent: many(n, apart, 1)},
		{reason: "all wrong", human: many(n, apart, 1), agent: many(n, apart, 2)},
		{reason: "groups of 200", human: many(n, groups, 1), agent: many(n, groups, 2)},
		{reason: "runaway", human: many(1, together, 1), agent: many(n, together, 1)},
		{reason: "refused", human: many(n, apart, 1), agent: attempts},
		{reason: "mails", human: mails, agent: replies},
	} {
		b.Run(s.reason, func(b *testing.B) {
			for b.Loop() {
				judge(s.human, s.agent, s.rules)
			}
		})
	}
}
