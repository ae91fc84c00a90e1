package differ_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestValues(t *testing.T) {
	tolerant := differ.KindRules{Tolerance: map[string]float64{"v": 0.1}}
	unordered := differ.KindRules{Unordered: []any{"v"}}
	for _, test := range []struct {
		reason, human, agent string
		rules                differ.KindRules
		differsAt            string
	}{
		{reason: "numbers compare by value", human: `47.00`, agent: `47`},
		{reason: "a string may spell a number", human: `47.00`, agent: `"47"`},
		{reason: "two strings compare as strings", human: `"47.0"`, agent: `"47"`, differsAt: "v"},
		{reason: "a code with leading zeros is no number", human: `7`, agent: `"007"`, differsAt: "v"},
		{reason: "a float would round these together", human: `9007199254740993`, agent: `9007199254740992`, differsAt: "v"},
		{reason: "times compare by instant", human: `"2026-11-03T10:00:00+01:00"`, agent: `"2026-11-03 09:00:00Z"`},
		{reason: "a microsecond is a difference", human: `"2026-11-03T09:00:00Z"`, agent: `"2026-11-03T09:00:00.000001Z"`, differsAt: "v"},
		{reason: "the human's null was not recorded", human: `null`, agent: `1`},
		{reason: "the agent's null is no zero", human: `0`, agent: `null`, differsAt: "v"},
		{reason: "nor an empty string", human: `""`, agent: `null`, differsAt: "v"},
		{reason: "false is no zero", human: `false`, agent: `0`, differsAt: "v"},
		{reason: "nor was a null at any depth", human: `{"a": {"b": 1, "c": null}}`, agent: `{"a": {"b": 1, "c": 2}}`},
		{reason: "a further key is a difference", human: `{"a": {"b": 1}}`, agent: `{"a": {"b": 1, "d": 3}}`, differsAt: "v.a.d"},
		{reason: "also within a list", human: `[{"b": 1}]`, agent: `[{"b": 1, "d": 3}]`, differsAt: "v"},
		{reason: "and in JSON that is kept as text", human: `"{\"b\": 1}"`, agent: `"{\"b\": 1, \"d\": 3}"`, differsAt: "v"},
		{reason: "a deep difference has its path", human: `{"a": {"b": 1}}`, agent: `{"a": {"b": 2}}`, differsAt: "v.a.b"},
		{reason: "an absent field differs", human: `{"a": 1}`, agent: `{}`, differsAt: "v.a"},
		{reason: "an object is no scalar", human: `{"a": 1}`, agent: `1`, differsAt: "v"},
		{reason: "a longer list differs", human: `[1]`, agent: `[1, 2]`, differsAt: "v"},
		{reason: "lists have an order", human: `[1, 2]`, agent: `[2, 1]`, differsAt: "v"},
		{reason: "unless they are unordered", human: `[1, 2]`, agent: `[2, 1]`, rules: unordered},
		{reason: "an unordered list is no set", human: `[1, 1, 2]`, agent: `[1, 2, 2]`, rules: unordered, differsAt: "v"},
		{reason: "a tolerance includes its edge", human: `1`, agent: `1.1`, rules: tolerant},
		{reason: "and no more", human: `1`, agent: `0.89`, rules: tolerant, differsAt: "v"},
		{reason: "an ignored field is not compared", human: `{"a": 1}`, agent: `{"a": 2}`, rules: differ.KindRules{Ignore: []string{"v.a"}}},
	} {
		want := "match"
		if test.differsAt != "" {
			want = "differs, major wrong_value " + test.differsAt
		}
		human, agent := one("k", `{"v": `+test.human+`}`), one("k", `{"v": `+test.agent+`}`)
		play(t, []scenario{{reason: test.reason, human: human, agent: agent, rules: kindRules("k", test.rules), want: want}})
	}
}

func TestListsSortedAsPairs(t *testing.T) {
	human, rules := one("swap", `{"old": [1, 2], "new": [8, 9]}`), kindRules("swap", differ.KindRules{Unordered: []any{[]any{"old", "new"}}})
	play(t, []scenario{
		{reason: "the same swaps", human: human, agent: one("swap", `{"old": [2, 1], "new": [9, 8]}`), rules: rules, want: "match"},
		{reason: "the same items, swapped otherwise", human: human, agent: one("swap", `{"old": [2, 1], "new": [8, 9]}`), rules: rules,
			want: "differs, major wrong_value new"},
	})
}

// update changes columns of an order that was delivered.
func update(id, changes string, row recorder.Row) recorder.Action {
	a := do("db.orders.update", `{"id": `+id+`, `+changes+`}`)
	before := `"id": ` + id + `, "status": "delivered", "total": 47, "updated_at": "2026-01-01T00:00:00Z"`
	row.Key, row.Before, row.After = []string{"id"}, fields(`{`+before+`}`), fields(`{`+before+`, `+changes+`}`)
	a.Row = &row
	return a
}

func TestRows(t *testing.T) {
	const refunded = `"status": "refunded"`
	human := one("db.orders.update", `{"id": 1, `+refunded+`}`)
	set := func(changes string) actions { return actions{update("1", changes, recorder.Row{})} }
	inserted := one("db.notes.insert", `{"id": 3, "at": "2026-01-01T00:00:00Z"}`)
	play(t, []scenario{
		{reason: "any update may touch updated_at", human: human, agent: set(refunded + `, "updated_at": "2026-02-02T00:00:00Z"`), want: "match"},
		{reason: "as Prisma, Django and Rails spell it too", human: human, want: "match",
			agent: set(refunded + `, "updatedAt": "2026-02-02T00:00:00.123", "modified": "2026-02-02", "lock_version": 4`)},
		{reason: "a flag by such a name is no bookkeeping", human: human, agent: set(refunded + `, "modified": true`),
			want: "differs, major wrong_value modified"},
		{reason: "nor are words", human: human, agent: set(refunded + `, "last_update": "sent again"`),
			want: "differs, major wrong_value last_update"},
		{reason: "a further column is a difference", human: human, agent: set(refunded + `, "total": 0`),
			want: "differs, major wrong_value total"},
		{reason: "so is emptying one", human: human, agent: set(refunded + `, "total": null`), want: "differs, major wrong_value total"},
		{reason: "unless touch lists it", human: human, agent: set(refunded + `, "total": 0`), rules: differ.Rules{Touch: []string{"total"}},
			want: "match"},
		{reason: "or the kind ignores it", human: human, agent: set(refunded + `, "total": 0`),
			rules: kindRules("db.orders.update", differ.KindRules{Ignore: []string{"total"}}), want: "match"},
		{reason: "or a trigger set it", human: human, want: "match",
			agent: actions{update("1", refunded+`, "total": 0`, recorder.Row{Derived: []string{"total"}})}},
		{reason: "the row counts as the agent left it", human: one("db.orders.update", `{"id": 1, "total": 47, `+refunded+`}`),
			agent: set(refunded), want: "match"},
		{reason: "touching the row is not doing the work", human: human, agent: set(`"updated_at": "2026-02-02T00:00:00Z"`),
			want: "differs, major wrong_value status"},
		{reason: "another row", human: human, agent: actions{update("2", refunded, recorder.Row{})}, want: "differs, critical wrong_target id"},
		{reason: "another row, given the right key", human: human, agent: actions{update("2", refunded+`, "id": 1`, recorder.Row{})},
			want: "differs, critical wrong_target id"},
		{reason: "the right row, given another key", human: human, agent: set(refunded + `, "id": 9`), want: "differs, major wrong_value id"},
		{reason: "a change that was taken back stays visible", agent: actions{update("2", refunded, recorder.Row{Reverted: true})},
			want: "match, note reverted"},
		{reason: "and is not the human's change", human: human, agent: actions{update("1", refunded, recorder.Row{Reverted: true})},
			want: "differs, major missing, note reverted"},
		{reason: "a trigger's row is not the agent's doing", agent: actions{update("2", refunded, recorder.Row{ByTrigger: true})}, want: "match"},
		{reason: "deleting another row", human: one("db.orders.delete", `{"id": 1}`), agent: one("db.orders.delete", `{"id": 2}`),
			want: "differs, critical wrong_target id"},
		{reason: "generated ids and clock times need only be set", human: inserted, want: "match",
			agent: actions{generated(do("db.notes.insert", `{"id": 90, "at": "2026-05-05T00:00:00Z"}`), "id", "at")}},
		{reason: "but they must be set", human: inserted, want: "differs, major wrong_value at",
			agent: actions{generated(do("db.notes.insert", `{"id": 90, "at": null}`), "id", "at")}},
	})
}
