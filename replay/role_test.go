package replay_test

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func denied(reason, sql string) probe {
	return probe{reason: reason, sql: sql, log: "ERROR 42501", outcome: "differs denied"}
}

func TestRoleHasWhatTheConfigGrantsAndNoMore(t *testing.T) {
	t.Parallel()
	replayProbes(t, projecttest.Project{SQL: readTestdata(t, "role.sql"), Config: `
role:
  select: [orders, people(name), notes, billing.invoices, documents, secret_count]
  insert: [notes, billing.invoices]
  update: [orders(status)]
  delete: [notes]
  execute: [allowed(int), is_ours]
  member_of: [support]
  settings: {app.tenant: acme, lock_timeout: 3s}
compare: {ignore: ["db.*"]}`}, []probe{
		{reason: "a granted table is readable", sql: "table orders", log: "1|paid|10"},
		{reason: "so is a granted column", sql: "select name from people", log: "a"},
		denied("another column is not", "select salary from people"),
		denied("grants to PUBLIC and to member_of roles are not brought along", "table secrets"),
		{reason: "a view needs no grant on its tables", sql: "table secret_count", log: "1"},
		{reason: "a granted column can be updated", sql: "update orders set status = 'x' returning status", log: "x"},
		denied("another column cannot", "update orders set total = 0"),
		denied("update does not bring delete", "delete from orders"),
		denied("delete does not bring truncate", "truncate notes"),
		denied("nothing can be created", "create table public.mine ()"),
		{reason: "an insert brings its sequences", sql: "insert into notes default values returning *; delete from notes", log: "1|1"},
		{reason: "which are reset for the next case", sql: "insert into notes default values returning *", log: "1|1"},
		{reason: "and its schema", sql: "insert into billing.invoices (total) values (5) returning id", log: "1"},
		denied("a sequence cannot be set", "select setval('ticket_numbers', 9)"),

		{reason: "an ordinary function is callable", sql: "select plain()", log: "1"},
		denied("one that the source withdrew is not", "select withdrawn()"),
		denied("nor is a SECURITY DEFINER one", "select lent()"),
		{reason: "unless it is listed, and then it can call others", sql: "select allowed(1)", log: "swordfish"},
		denied("a signature covers no overload", "select allowed('a'::text)"),

		{reason: "the policies of member_of apply, restrictive ones too, and no others", sql: "select id from documents", log: "1"},
		denied("a policy's SECURITY DEFINER function cannot be called directly", "select is_mine('acme')"),
		{reason: "other functions still find it by name", sql: "select is_ours('acme')", log: "t"},

		{reason: "a member_of role has the config's grants", sql: "set role support; table orders", log: "1|paid|10"},
		denied("and none of its own", "set role support; table secrets"),

		{reason: "settings apply, beside the defaults", sql: "show lock_timeout; show statement_timeout", log: "3s\n5s"},
		{reason: "the role is the same on every worker", sql: "select current_user", log: "replaydiff_agent"},
	})
}

func TestRoleErrors(t *testing.T) {
	t.Parallel()
	for role, want := range map[string]string{
		"select: [invoices]":              "Did you mean billing.invoices?",
		"update: [orders(state)]":         `table orders has no column "state" (it has id, status, total)`,
		"select: [invoice*]":              `"invoice*" matches no table`,
		"execute: [nothing]":              `there is no function "nothing"`,
		"member_of: [pg_read_all_data]":   "pg_read_all_data is a built-in role",
		"settings: {lock_timeout: never}": `role.settings: invalid value for parameter "lock_timeout"`,
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			_, err := projecttest.Project{SQL: readTestdata(t, "role.sql"), Config: `
cases: {query: "select id, now() as at from orders"}
human: [{kind: note, query: select id as case_id from orders}]
role: {` + role + `}`}.Try(t, replay.Options{})
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "replaydiff.yaml:4:") {
				t.Errorf("got %v, want an error at line 4 with %q", err, want)
			}
		})
	}
}

func TestPatternsAndBypassingRowSecurity(t *testing.T) {
	t.Parallel()
	replayProbes(t, projecttest.Project{SQL: readTestdata(t, "role.sql"), Config: `
role: {select: ["*"], insert: ["bill*.*"], update: ["ord*(status)"], bypass_rls: true}
compare: {ignore: ["db.*"]}`}, []probe{
		{reason: "a star is every table and view in public", sql: "table secrets; table secret_count", log: "swordfish\n1"},
		denied("and none in another schema", "table billing.invoices"),
		{reason: "a schema can be a pattern", sql: "insert into billing.invoices (total) values (5)"},
		{reason: "a pattern can have columns", sql: "update orders set status = 'x' returning status", log: "x"},
		denied("which it keeps to", "update orders set total = 0"),
		{reason: "no policy applies", sql: "select count(*) > 1 from documents; reset role; select count(*) > 1 from documents", log: "t\nt"},
	})
}
