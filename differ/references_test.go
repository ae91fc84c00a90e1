package differ_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// inserted is a new row as it is recorded. Its id comes from a sequence, and its foreign keys lead to new rows.
func inserted(table, object string, row recorder.Row) recorder.Action {
	a := do("db."+table+".insert", object)
	row.Key, row.After = []string{"id"}, fields(object)
	a.Row, a.Generated = &row, []string{"id"}
	for column := range row.Refers {
		a.Generated = append(a.Generated, column)
	}
	return a
}

func TestReferences(t *testing.T) {
	order := func(object string) recorder.Action {
		return inserted("orders", object, recorder.Row{Existing: []string{"1"}})
	}
	item := func(object string) recorder.Action {
		return inserted("items", object, recorder.Row{Refers: map[string]string{"order_id": "orders"}})
	}
	job := func(args string) recorder.Action {
		return inserted("jobs", `{"id": 9, "args": `+args+`}`, recorder.Row{})
	}
	hisOrder := func(object string) recorder.Action { return do("db.orders.insert", object) }
	hisItem := func(object string) recorder.Action { return do("db.items.insert", object) }
	hisJob := func(args string) recorder.Action { return do("db.jobs.insert", `{"args": `+args+`}`) }
	minted := paid
	minted.Minted = []string{"re_replayed"}
	his, new9 := hisOrder(`{"id": 50, "to": "a"}`), order(`{"id": 9, "to": "a"}`)
	for _, test := range []struct {
		reason       string
		human, agent actions
		want         string
	}{
		{"a key leads to the partner", actions{his, hisItem(`{"order_id": 50}`)}, actions{new9, item(`{"id": 9, "order_id": 9}`)}, "match"},
		{"and not to an old row", actions{his, hisItem(`{"order_id": 1}`)}, actions{new9, item(`{"id": 9, "order_id": 9}`)},
			"differs, major wrong_value order_id"},
		{"also where the history lacks the new id", actions{hisOrder(`{"to": "a"}`), hisItem(`{"order_id": 1}`)},
			actions{new9, item(`{"id": 2, "order_id": 9}`)}, "differs, major wrong_value order_id"},
		{"any other id may then be the partner's", actions{hisOrder(`{"to": "a"}`), hisItem(`{"order_id": 50}`)},
			actions{new9, item(`{"id": 2, "order_id": 9}`)}, "match; unknown_id order_id"},
		{"but only one", actions{hisOrder(`{"to": "a"}`), hisItem(`{"order_id": 50}`), hisJob(`{"order_id": 51}`)},
			actions{new9, item(`{"id": 2, "order_id": 9}`), job(`{"order_id": 9}`)}, "differs, major wrong_value args.order_id; unknown_id order_id"},
		{"an equal number may be another new row", actions{his, hisOrder(`{"id": 9, "to": "b"}`), hisItem(`{"order_id": 9}`)},
			actions{new9, order(`{"id": 10, "to": "b"}`), item(`{"id": 2, "order_id": 9}`)}, "differs, major wrong_value order_id"},
		{"equal rows pair by what refers to them",
			actions{his, hisOrder(`{"id": 51, "to": "a"}`), hisItem(`{"order_id": 50, "n": 1}`), hisItem(`{"order_id": 51, "n": 2}`)},
			actions{new9, order(`{"id": 10, "to": "a"}`), item(`{"id": 2, "order_id": 9, "n": 2}`), item(`{"id": 3, "order_id": 10, "n": 1}`)}, "match"},
		{"inside JSON", actions{his, hisJob(`{"orderId": 50, "count": 9}`)}, actions{new9, job(`{"orderId": 9, "count": 9}`)}, "match"},
		{"a count is no reference", actions{his, hisJob(`{"count": 50}`)}, actions{new9, job(`{"count": 9}`)}, "differs, major wrong_value args.count"},
		{"by position", actions{his, hisJob(`[50, 9]`)}, actions{new9, job(`[9, 9]`)}, "match"},
		{"within text", actions{his, hisJob(`["gid://shop/Order/50"]`)}, actions{new9, job(`["gid://shop/Order/9"]`)}, "match"},
		{"whose other words count", actions{his, hisJob(`["gid://shop/User/50"]`)}, actions{new9, job(`["gid://shop/Order/9"]`)},
			"differs, major wrong_value args"},
		{"a refund's new id", actions{paid, hisJob(`{"r": "re_real"}`)}, actions{minted, job(`{"r": "re_replayed"}`)}, "match; unknown_id args.r"},
		{"is no charge's", actions{paid, hisJob(`{"r": "ch_real"}`)}, actions{minted, job(`{"r": "re_replayed"}`)}, "differs, major wrong_value args.r"},
	} {
		if got := summary(judge(test.human, test.agent, differ.Rules{})); got != test.want {
			t.Errorf("%s: got %s, want %s", test.reason, got, test.want)
		}
	}
}

func TestFreshTokens(t *testing.T) {
	const his, drawn, again = "Zx81kQ0aLm4Pq7Rt2Vw9", "c0ffee00-1111-4222-8333-444455556666", "a7Bc9dE1fG3hJ5kL7mN9"
	invite := func(column, v string) recorder.Action {
		return inserted("invites", `{"id": 9, "`+column+`": "`+v+`"}`, recorder.Row{})
	}
	reset := func(v string) recorder.Action {
		a := do("db.users.update", `{"id": 1, "n": 1, "reset_token": "`+v+`"}`)
		a.Row = &recorder.Row{Key: []string{"id"}, Before: fields(`{"id": 1, "n": 0, "reset_token": "` + again + `"}`), After: a.Fields}
		return a
	}
	hisInvite := func(column string) recorder.Action { return do("db.invites.insert", `{"`+column+`": "`+his+`"}`) }
	hisReset := do("db.users.update", `{"id": 1, "n": 1, "reset_token": "`+his+`"}`)
	for _, test := range []struct {
		reason       string
		human, agent recorder.Action
		want         string
	}{
		{"nobody could draw the person's token", hisInvite("token"), invite("token", drawn), "match; unknown_id token"},
		{"a word is no token", hisInvite("token"), invite("token", "secret"), "differs, major wrong_value token"},
		{"a card's token says which card", hisInvite("card_token"), invite("card_token", drawn), "differs, major wrong_value card_token"},
		{"an old row gets a new one", hisReset, reset(drawn), "match; unknown_id reset_token"},
		{"the old one was left", hisReset, reset(again), "differs, major wrong_value reset_token"},
	} {
		if got := summary(judge(actions{test.human}, actions{test.agent}, differ.Rules{})); got != test.want {
			t.Errorf("%s: got %s, want %s", test.reason, got, test.want)
		}
	}
}
