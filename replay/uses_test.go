package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestUsesAreThoseThatPostgresChecks(t *testing.T) {
	t.Parallel()
	cases := []struct{ reason, sql, log, want string }{
		{"columns count wherever they are read", "select id from orders where total < 0", "", "select orders(id,total)"},
		{"an alias or a string is no use", "select 'people' as members from orders notes where id = 0", "", "select orders(id)"},
		{"count needs any column", "select count(*) from people", "0", "select people()"},
		{"a whole row needs all", "select to_json(p) from people p", "", "select people(*)"},
		{"a name cannot pass for a field of the tree", `select "Odd :relid 1" as ":requiredPerms 8" from orders where false`, "",
			"select orders(Odd :relid 1)"},
		{"a lock is a use of update", "select id from orders for update", "1", "select orders(id); update orders()"},
		{"an update reads some columns and writes others", "update orders set status = 'x' where id = 1", "",
			"select orders(id); update orders(status)"},
		{"a view lends its owner's grants", "select status from open_orders", "paid", "select open_orders(status)"},
		{"a policy reads with the agent's", "select id from documents", "", "select documents(id); select members(name)"},
		{"a default draws on its sequence", "insert into notes (body) values ('a')", "", "insert notes(body); usage sequence notes_id_seq()"},
		{"but not when it is overridden", "insert into notes values (7, 'a')", "", "insert notes(id,body)"},
		{"an identity needs no grant", "insert into events (body) values ('a')", "", "insert events(body)"},
		{"an upsert updates", "insert into notes values (7) on conflict (id) do update set body = 'b'", "",
			"select notes(id); insert notes(id); update notes(body)"},
		{"a trigger that names no table adds nothing", "update stock set amount = 1", "", "update stock(amount)"},
		{"one that does is unsure", "delete from stock", "", "delete stock(); insert stock_log?"},
		{"a definer's body is not the agent's", "select payroll() is null", "t", "execute routine payroll()()"},
		{"an invoker's is", "select headcount()", "0", "select people?"},
		{"a temporary table is gone by then", "create temp table t (); select from t, members", "", "select members?"},
		{"a denied statement uses nothing", "select from stock_log, people", "ERROR 42501", ""},
		{"a long statement is read whole", "select /*" + strings.Repeat(" ", 3000) + "*/ total from billing.invoices", "",
			"select billing.invoices(total)"},
		{"a name under another search_path may be any schema's", "set search_path = billing; select from invoices", "", "select billing.invoices?"},
	}
	var probes []probe
	for _, c := range cases {
		probes = append(probes, probe{reason: c.reason, sql: c.sql, log: c.log})
		if strings.HasPrefix(c.log, "ERROR") {
			probes[len(probes)-1] = denied(c.reason, c.sql)
		}
	}
	run := replayProbes(t, projecttest.Project{SQL: readTestdata(t, "uses.sql"), Config: `
role:
  select: [orders, people, members, documents, notes, open_orders, billing.invoices]
  insert: [notes, events, stock_log]
  update: ["orders(status)", notes, stock]
  delete: [stock]
  execute: [payroll]
  settings: {app.tenant: acme, app.jwt_secret: swordfish}
compare: {ignore: ["db.*"]}`}, probes)
	for i, c := range cases {
		if got := describeUses(run.Case(t, fmt.Sprint(len(cases)-i)).Uses); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.reason, got, c.want)
		}
	}
	role := run.Manifest.Role
	if role.Settings["app.tenant"] != "acme" || role.Settings["app.jwt_secret"] != "" {
		t.Errorf("the manifest has the settings %v", role.Settings)
	}
	if !slices.ContainsFunc(role.Grants, func(g recorder.Grant) bool {
		return g.Privilege == "update" && g.Target == `table "public"."orders"` && !g.WholeTable && slices.Equal(g.Columns, []string{"status"})
	}) {
		t.Errorf("the manifest lacks a column's grant: %+v", role.Grants)
	}
}

// describeUses leaves schemas out.
func describeUses(uses []recorder.Use) string {
	var all []string
	for _, use := range uses {
		columns := "(" + strings.Join(use.Columns, ",") + ")"
		switch {
		case strings.HasPrefix(use.Object, "schema "):
			continue
		case use.Unsure != "":
			columns = "?"
		case use.AllColumns:
			columns = "(*)"
		}
		all = append(all, use.Privilege+" "+use.Object+columns)
	}
	return strings.Join(all, "; ")
}
