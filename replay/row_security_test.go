package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const securedTables = `
	create role staff; create role backend bypassrls;
	create table no_policy (tenant text default 'acme'); insert into no_policy default values;
	create table staff_only as table no_policy; create policy p on staff_only to staff using (true);
	create table restricted as table no_policy; create policy p on restricted as restrictive using (true);
	create table by_tenant as table no_policy; create policy p on by_tenant using (tenant = current_setting('app.tenant'));
	create table read_only as table no_policy; create policy p on read_only for select using (true);
	create table not_granted as table no_policy;
	do $$ declare t text; begin
		for t in select tablename from pg_tables where schemaname = 'public' loop
			execute format('alter table %I enable row level security', t);
		end loop;
	end $$;`

func TestRowSecurityThatHidesEverythingIsNoticed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reason, role     string
		hidden, warnings []string
	}{
		{
			reason:   "BYPASSRLS does not pass to a member, and a restrictive policy lets nothing through",
			role:     "select: [no_policy, staff_only, restricted, by_tenant, read_only], update: [read_only], member_of: [backend]",
			hidden:   []string{"no_policy", "restricted", "staff_only"},
			warnings: []string{"update no row of read_only", "the policies name staff), or set role.bypass_rls", "no row of by_tenant"},
		},
		{reason: "the role and the tenant are given", role: "select: [staff_only, by_tenant], member_of: [staff], settings: {app.tenant: acme}"},
		{reason: "the tenant has no rows", role: "select: [by_tenant], settings: {app.tenant: other}", warnings: []string{"no row of by_tenant"}},
		{reason: "row security does not apply", role: `select: ["*"], bypass_rls: true`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			checkup, err := replay.Check(t.Context(), replay.Options{Config: projecttest.Project{SQL: securedTables, Config: `
cases: {query: "select 1 as id, date '2025-01-01' as at"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
role: {` + c.role + `}`}.Write(t)})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(checkup.Hidden, c.hidden) {
				t.Errorf("%q are hidden, want %q", checkup.Hidden, c.hidden)
			}
			warnings := slices.DeleteFunc(checkup.Manifest.Warnings, func(w string) bool { return !strings.HasPrefix(w, "row security") })
			if !slices.EqualFunc(warnings, c.warnings, strings.Contains) {
				t.Errorf("got the warnings %q, want ones with %q", warnings, c.warnings)
			}
		})
	}
}
