package rowcapture

import (
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestANewRowKnowsWhichOfThePersonsValuesAreOldRows(t *testing.T) {
	const old, unknown = "7f1d3c1e-58a4-4b6f-9d53-0c2f6f3a9b10", "00000000-58a4-4b6f-9d53-0c2f6f3a9b10"
	w := newWorker(t, orders, `
		create table "Tokens" (id uuid primary key default gen_random_uuid(), order_id int references orders);
		insert into "Tokens" values ('`+old+`')`)
	pgtest.Exec(t, w.login(), `insert into orders default values; insert into "Tokens" (order_id) values (4)`)
	must(t, w.EndSessions(t.Context()))
	must(t, w.Record(t.Context(), w.journal,
		recorder.Action{Fields: recorder.Fields{"order_id": 2, "new": 4, "huge": 1 << 50, "token": unknown}},
		recorder.Action{Fields: recorder.Fields{"args": []any{"gid://shop/Token/" + old}}}))
	recording, err := w.journal.Recording()
	must(t, err)
	order, token := recording.Actions[0].Row, recording.Actions[1].Row
	if !slices.Equal(order.Existing, []string{"2"}) || !slices.Equal(token.Existing, []string{old}) || token.Refers["order_id"] != "orders" {
		t.Errorf("got %+v and %+v", order, token)
	}
}
