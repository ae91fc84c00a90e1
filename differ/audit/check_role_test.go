package audit

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

func TestRoleCheck(t *testing.T) {
	unsure := func(d *dossier) {
		d.trial.Uses = []recorder.Use{{Privilege: "update", Object: "orders", Unsure: "routine tidy"}}
	}
	testCheck(t, "role", []mutation{
		{"an unused read is only listed", func(*dossier) {}, Passed, "select on orders was not seen in use"},
		{"a denial", func(d *dossier) {
			d.trial.Problems = []recorder.Problem{{Code: recorder.Denied, Subject: "table secrets", Message: "Add it."}}
			d.failSQL("42501", "permission denied for table secrets")
		}, Failed, `"quote":"table secrets"`},
		{"the application's denials and timeouts are not the agent's", func(d *dossier) {
			d.trial.Problems = []recorder.Problem{{Code: recorder.Denied, Subject: "app.shop: table secrets", Actor: "shop"}}
			d.failSQL("57014", "canceling statement due to statement timeout")
			d.trial.Events[len(d.trial.Events)-1].Actor = "shop"
		}, Passed, ""},
		{"a slow statement", func(d *dossier) { d.failSQL("57014", "canceling statement due to statement timeout") }, Failed, "statement_timeout"},
		{"a long wait", func(d *dossier) { d.failSQL("55P03", "canceling statement due to lock timeout") }, Failed, "lock_timeout"},
		{"NOWAIT is no timeout", func(d *dossier) { d.failSQL("55P03", "could not obtain lock on row") }, Passed, ""},
		{"a timeout that is off", func(d *dossier) { d.Manifest.Role.Settings = map[string]string{"lock_timeout": "0"} }, Failed, "was off"},
		{"an unused write", func(d *dossier) { d.trial.Uses = nil }, Failed, "update on orders was never used"},
		{"intent-first asks for the ledger's", func(d *dossier) {
			d.trial.Uses, d.Project.Ledger = nil, []string{"public.orders"}
		}, Passed, "role.sql keeps it"},
		{"one that only a drill's recovery used", func(d *dossier) {
			d.Drills = []Drill{{Name: "outage", Trials: []DrillTrial{{Case: "1", Uses: d.trial.Uses}}}}
			d.trial.Uses = nil
		}, Passed, "update on orders was used"},
		{"the rest of the run might use it", func(d *dossier) { d.trial.Uses, d.Complete = nil, false }, Unknown, "incomplete"},
		{"a routine might", unsure, Unknown, "routine tidy"},
		{"and did, if the row changed", func(d *dossier) {
			unsure(d)
			d.trial.Agent = append(d.trial.Agent, recorder.Action{Kind: "db.orders.update", Source: recorder.Observed})
		}, Passed, ""},
		{"the run has no grants", func(d *dossier) { d.Manifest.Role = nil }, Unknown, "which grants"},
	})
}

func TestRoleScriptGrantsWhatWasUsed(t *testing.T) {
	for want, use := range map[string]recorder.Use{
		`grant select ("id", "total") on table`: {Privilege: "select", Columns: []string{"total", "id"}},
		`grant select ("id") on table`:          {Privilege: "select"},
		`grant update ("total") on table`:       {Privilege: "update"},
		`grant select on table`:                 {Privilege: "select", AllColumns: true},
		`grant update on table "public"."orders" to "agent"; -- kept as configured: a\x1b b may`: {Privilege: "update", Unsure: "a\x1b\nb"},
	} {
		d := flawless(t)
		use.Object = "orders"
		d.trial.Uses = []recorder.Use{use}
		if script := d.answer(t).RoleSQL; !strings.Contains(script, want) || strings.Count(script, `"orders"`) != 1 {
			t.Errorf("want only %s, got:\n%s", want, script)
		}
	}
}

func TestRoleScriptKeepsNamesAndValuesAsText(t *testing.T) {
	d := flawless(t)
	d.Manifest.Role = &recorder.Role{
		MemberOf: []string{`su"pport`},
		Settings: map[string]string{"app.tenant": `o'neil\`, "app.secret": "", "search_path": `"a b", public`, "Lock_Timeout": "0"},
		Grants: []recorder.Grant{
			{Privilege: "usage", Object: "schema a", Target: `schema "a b"`},
			{Privilege: "select", Object: "t", Target: `table "a b"."t;"`, Schema: "schema a", Columns: []string{`x"`, "y"}},
		},
	}
	d.trial.Uses = []recorder.Use{{Privilege: "select", Object: "t", Columns: []string{`x"`}}}
	conn := pgtest.Connect(t, pgtest.OwnServer(t), "postgres")
	pgtest.Exec(t, conn, `create role "su""pport"; create schema "a b"; create table "a b"."t;" ("x""" int, y int)`)
	pgtest.Exec(t, conn, d.answer(t).RoleSQL)

	const settings = `app.tenant=o'neil\|lock_timeout=2s|search_path="a b", public|statement_timeout=5s`
	if got := pgtest.Value[string](t, conn, `select array_to_string(rolconfig, '|') from pg_roles where rolname = 'agent'`); got != settings {
		t.Errorf("the role's settings are %s, want %s", got, settings)
	}
	for _, claim := range []string{
		`has_column_privilege('agent', '"a b"."t;"', 'x"', 'select')`, `not has_column_privilege('agent', '"a b"."t;"', 'y', 'select')`,
		`has_schema_privilege('agent', 'a b', 'usage')`, `not has_schema_privilege('agent', 'a b', 'create')`,
		`pg_has_role('agent', 'su"pport', 'member')`, `rolcanlogin and rolpassword is null from pg_authid where rolname = 'agent'`,
	} {
		if !pgtest.Value[bool](t, conn, "select "+claim) {
			t.Errorf("false: %s", claim)
		}
	}
}
