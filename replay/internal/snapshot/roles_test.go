package snapshot

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// answer is what a role gets for a query: a value, or an SQLSTATE.
func answer(t *testing.T, db pgtest.DB, role, sql string) string {
	t.Helper()
	pgtest.Exec(t, db.Conn, "set role "+role)
	defer pgtest.Exec(t, db.Conn, "reset role")
	var value string
	if err := db.Conn.QueryRow(t.Context(), "select ("+sql+")::text").Scan(&value); err != nil {
		return serverError(err).Code
	}
	return value
}

func TestRowSecurityIsAsInTheSource(t *testing.T) {
	db := newSource(t, pgtest.OwnServer(t), read(t, "testdata/row_security.sql"))
	cases := []struct {
		reason, role, sql, want string
		onlyFromURL             bool
	}{
		{"a policy that names a role survives", "clerk", "select count(*) from permitted", "2", false},
		{"so does a restrictive one", "clerk", "select count(*) from restricted", "1", false},
		{"a policy reads a setting that is unset", "clerk", "select count(*) from by_tenant", "0", false},
		{"a view has its owner's rights", "clerk", "select count(*) from outsiders_view", "0", false},
		{"a revoked function stays so", "clerk", "secret()", insufficientPrivilege, false},
		{"a superuser's view sees others' rows", "clerk", "select count(*) from superusers_view", "2", false},
		{"a superuser's function calls others' functions", "clerk", "through_superuser()", "2", false},
		{"no grant, no rows", "outsider", "select count(*) from restricted", insufficientPrivilege, false},
		{"a member gets the role's policy", "trainee", "select count(*) from permitted", "2", true},
		{"BYPASSRLS", "auditor", "select count(*) from restricted", "2", true},
	}
	// From the dumps first: the stubs stay on the server, and a URL would teach it more than a dump can.
	for _, source := range []Source{{Dump: pgDump(t, db)}, {Dump: pgDump(t, db, "-Fc")}, {URL: db.URL()}} {
		copy := mustCopy(t, source)
		for _, c := range cases {
			if c.onlyFromURL && source.URL == "" {
				continue
			}
			inSource, inCopy := answer(t, db, c.role, c.sql), answer(t, copy.DB, c.role, c.sql)
			if inSource != c.want || inCopy != c.want {
				t.Errorf("%s (dump %q): the source gives %s and the copy %s, want %s", c.reason, source.Dump, inSource, inCopy, c.want)
			}
		}
		want(t, copy.Conn, ownedBySuperuser, "0")
		want(t, copy.Conn, "select bool_or(rolsuper or rolcanlogin) from pg_roles where rolname in ('postgres', 'clerk')", "false")
		want(t, copy.Conn, "pg_has_role('clerk', 'pg_execute_server_program', 'member')", "false")
		if got := answer(t, copy.DB, Owner, "select count(*) from restricted"); got != "2" {
			t.Errorf("the owner sees %s rows, want all 2", got)
		}
	}
}
