package snapshot

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

const excludable = `
	create table logs_a (id int primary key);
	create table logsxa (id int);
	create table views (id int primary key) partition by range (id);
	create table first_part partition of views default;
	create schema audit;
	create table audit."Trail" (id int);
	create table audit.logs_b (id int);
	create table kept (log int references logs_a on delete cascade, view int references views);
	insert into logs_a values (1); insert into logsxa values (1); insert into views values (1);
	insert into audit."Trail" values (1); insert into audit.logs_b values (1); insert into kept values (1, 1);
	create materialized view log_count as select count(*) from logs_a;`

func TestExcludedTablesHaveNoRows(t *testing.T) {
	db := pgtest.New(t, excludable)
	test := func(t *testing.T, source Source) {
		source.Exclude = []string{"logs_*", "views", "audit.Trail", "typo"}
		c := mustCopy(t, source)
		if diff := cmp.Diff([]string{"audit.Trail", "first_part", "logs_a", "views"}, c.Excluded); diff != "" {
			t.Errorf("Excluded (-want +got):\n%s", diff)
		}
		for table, rows := range map[string]string{
			"logs_a": "0", "views": "0", `audit."Trail"`: "0", "logsxa": "1", "audit.logs_b": "1", "kept": "1",
		} {
			want(t, c.Conn, "select count(*) from "+table, rows)
		}
		want(t, c.Conn, "table log_count", "0")
		pgtest.Exec(t, c.Conn, "insert into kept values (1, 1)") // as production would allow
		wantText(t, strings.Join(c.Warnings, "\n"), `"typo" matches no table`, "kept_log_fkey", "kept_view_fkey")
	}
	eachWay(t, db, test)
	t.Run("inserts", func(t *testing.T) { test(t, Source{Dump: pgDump(t, db, "--inserts")}) })
	t.Run("by hand", func(t *testing.T) { test(t, Source{Dump: write(t, excludable)}) })
}

func TestAKeyToATableWithAnExcludedPartitionGoes(t *testing.T) {
	eachWay(t, pgtest.New(t, excludable), func(t *testing.T, source Source) {
		source.Exclude = []string{"first_part"}
		want(t, mustCopy(t, source).Conn, "select array_agg(conname) from pg_constraint where contype = 'f'", "{kept_log_fkey}")
	})
}
