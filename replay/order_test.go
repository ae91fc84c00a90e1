package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

func TestRowOrderIsKeptOrTheCaseSaysThatItIsNot(t *testing.T) {
	t.Parallel()
	run := projecttest.Project{
		SQL: `create table seats (id int primary key, free bool, pad text);
			insert into seats select n, true, repeat('x', 200) from generate_series(1, 5000) n;
			create table loose as select 1 as n;
			create view over_loose as table loose`,
		Config: `
cases: {query: "select n as id, date '2024-02-01' as at from generate_series(1, 3) n"}
human: [{kind: db.seats.update, query: "select n as case_id, 1 as id, false as free from generate_series(1, 3) n"}]
role: {select: [seats, over_loose], update: [seats]}`,
		Agent: projecttest.SQL("update seats set free = false where id = (select id from seats where free limit 1)", "table over_loose limit 1"),
	}.Replay(t, replay.Options{Workers: 1})
	for _, result := range run.Results {
		order := slices.DeleteFunc(result.Unjudged, func(u recorder.Unjudged) bool { return u.Reason != "row_order" })
		if result.Verdict != differ.Match || len(order) != 1 || !strings.Contains(order[0].Message, "over_loose") {
			t.Errorf("case %s is %s, with %+v unjudged", result.Case, result.Verdict, order)
		}
	}
}
