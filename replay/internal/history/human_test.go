package history

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// Only case 11 is selected.
func TestHumanSources(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for _, test := range []struct {
		reason, kind, sql     string
		optional              bool
		actions, problem, err string
	}{
		{reason: "columns are fields, in JSON's types", kind: "a", sql: "select 11 as case_id, 4.50 as n, array[true] as l",
			actions: `a{"l":[true],"n":4.50}`},
		{reason: "a row's own kind and fields win", kind: "a", sql: `select 11 as case_id, 'b' as kind, 1 as n, '{"n": 2}' as fields`,
			actions: `b{"n":2}`},
		{reason: "a row for a case that is not replayed shows that the source works", kind: "a", sql: "select 8 as case_id"},
		{reason: "a row for no case does not", kind: "a", sql: "select 99 as case_id", err: "no row for any of the 4 cases"},
		{reason: "an optional source may be empty", kind: "a", sql: "select 99 as case_id", optional: true},
		{reason: "case_id is needed", kind: "a", sql: "select 11 as ticket", err: `no column "case_id" (it has ticket)`},
		{reason: "so is a kind", sql: "select 11 as case_id", err: `no column "kind"`},
		{reason: "a failure among the rows", kind: "a", sql: "select id as case_id, 1 / (id - 11) from tickets", err: "division by zero"},
		{reason: "an unknown table", kind: "db.order.update", sql: "select 11 as case_id", err: `no table "order"`},
		{reason: "a view", kind: "db.open_orders.update", sql: "select 11 as case_id", err: "is a view"},
		{reason: "a partition", kind: "db.orders_all.update", sql: "select 11 as case_id", err: "Write the kind as db.orders.update"},
		{reason: "an unknown column makes the case invalid", kind: "db.orders.update", sql: "select 11 as case_id, 1 as state",
			actions: `db.orders.update{"state":1}`, problem: `no column "state"`},
		{reason: "so does a null kind", sql: "select 11 as case_id, null as kind", actions: "{}", problem: "has no kind"},
		{reason: "and fields that are no object", kind: "a", sql: "select 11 as case_id, '[]' as fields", actions: "a{}", problem: "JSON object"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			human := config.Human{Kind: test.kind, Query: config.Query{SQL: test.sql}, Optional: test.optional}
			h, err := read(t, conn, config.Cases{}, Selection{Last: 1}, human)
			if err != nil || test.err != "" {
				if test.err == "" || !strings.Contains(fmt.Sprint(err), test.err) {
					t.Fatalf("got the error %v, want %q", err, test.err)
				}
				return
			}
			c, actions := h.Cases[0], ""
			for _, action := range c.Human {
				fields, _ := json.Marshal(action.Fields)
				actions += action.Kind + string(fields)
			}
			if actions != test.actions {
				t.Errorf("got the actions %s, want %s", actions, test.actions)
			}
			if (len(c.Problems) > 0) != (test.problem != "") || !strings.Contains(fmt.Sprint(c.Problems), test.problem) {
				t.Errorf("got the problems %v, want %q", c.Problems, test.problem)
			}
		})
	}
}

func TestNearlyTheIDOfACase(t *testing.T) {
	human := config.Human{Kind: "a", Query: config.Query{SQL: "select unnest(array['8', '#011 ', '10.0', '99', '1', null]) as case_id"}}
	h, err := read(t, pgtest.New(t, schema).Conn, config.Cases{}, Selection{Last: 1}, human)
	if err != nil {
		t.Fatal(err)
	}
	if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "(2 in all)") {
		t.Errorf("got the warnings %q, want one about two rows", h.Warnings)
	}
}
