package initconfig_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

// An outcome is what the rewind makes of a table that a real library has audited.
type outcome struct {
	table string
	// warning is empty if the table is exact. today is a condition on a row that cannot be taken back in full.
	warning string
	today   string
}

func TestPaperTrail(t *testing.T) {
	t.Parallel()
	ruby := needs.Program(t, "ruby")
	if exec.Command(ruby, "-e", `gem "paper_trail"; gem "pg"`).Run() != nil {
		needs.Missing(t, "this test needs Ruby's paper_trail and pg")
	}
	const label, newAsOld, symbols = "holds a label", "the new state as the old", "symbols"
	for arguments, outcomes := range map[string][]outcome{
		"yaml diff": {{table: "orders"}, {table: "parcels"}, {table: "payments"}, {table: "refunds"}, {table: "settings"}},
		"yaml none": {{table: "orders"}, {table: "parcels"}, {table: "settings"}, {"refunds", newAsOld, "status = 'refunded'"}},
		"json diff": {
			{table: "orders"}, {table: "parcels"}, {table: "refunds"}, {table: "settings"},
			{"payments", label, "status = 1 and note is null"}, {"profiles", symbols, `options = E'---\nsize: 3\n'`},
		},
		"json none": {{table: "orders"}, {"parcels", label, "id = 3 and status = 9"}, {"refunds", newAsOld, "status = 'refunded'"}},
	} {
		t.Run(arguments, func(t *testing.T) {
			checkLibrary(t, append([]string{ruby, "testdata/trails/rails_shop.rb"}, strings.Fields(arguments)...), outcomes)
		})
	}
}

func TestSimpleHistory(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3" // the system's packages are not in a virtual environment
	if exec.Command(python, "-c", "import simple_history, psycopg2").Run() != nil {
		needs.Missing(t, "this test needs Python's django-simple-history and psycopg2")
	}
	checkLibrary(t, []string{python, "-B", "testdata/trails/django_shop.py"}, []outcome{{table: "shop_order"}})
}

// checkLibrary lets an application write its history, and rewinds that with the queries that init drafts.
func checkLibrary(t *testing.T, application []string, outcomes []outcome) {
	db := pgtest.New(t)
	write := func(part string) {
		command := exec.CommandContext(t.Context(), application[0], append(application[1:], part)...)
		command.Env = append(os.Environ(), "DATABASE_URL="+db.URL())
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	rows := func(table string) string {
		return pgtest.Value[string](t, db.Conn, "select string_agg(to_jsonb(t)::text, E'\n' order by id) from "+table+" t")
	}
	write("before")
	pgtest.Exec(t, db.Conn, "set timezone = 'UTC'")
	want := map[string]string{}
	for _, o := range outcomes {
		want[o.table] = rows(o.table)
	}
	write("after")
	for table, then := range want {
		if rows(table) == then {
			t.Fatalf("the application did not change %s", table)
		}
	}

	_, cfg := draft(t, db)
	cfg.Rewind.Created, cfg.Source.Timezone = nil, "UTC"
	plan, tables := takeBack(t, db.Conn, cfg)
	for _, o := range outcomes {
		table, err := tables.Find(o.table)
		must(t, err)
		warned := ""
		for _, warning := range plan.Warnings {
			if strings.Contains(warning, " "+o.table) {
				warned += warning
			}
		}
		if exact := plan.Coverage(table) == recorder.Exact; exact != (o.warning == "") || !strings.Contains(warned, o.warning) {
			t.Errorf("%s is graded %q with the warnings %q, want %q", o.table, plan.Coverage(table), warned, o.warning)
		}
		if got := rows(o.table); o.today == "" && got != want[o.table] {
			t.Errorf("%s holds\n%s\nwant\n%s", o.table, got, want[o.table])
		} else if o.today != "" && !pgtest.Value[bool](t, db.Conn, "select exists (select from "+o.table+" where "+o.today+")") {
			t.Errorf("%s holds\n%s\nwant a row with %s", o.table, got, o.today)
		}
	}
}
