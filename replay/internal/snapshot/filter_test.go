package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestTheCopyCannotReachBack(t *testing.T) {
	production := pgtest.OwnServer(t)
	far := newSource(t, production, "create table visits (how text, server text)")
	login := far.Conn.Config()
	fill := strings.NewReplacer(":port", fmt.Sprint(login.Port), ":far", far.Name, ":user", login.User, ":password", login.Password)
	db := newSource(t, production, fill.Replace(read(t, "testdata/reaching.sql")),
		fill.Replace("create subscription feed connection 'host=127.0.0.1 port=:port password=:password' publication p with (connect = false)"))

	pgtest.Exec(t, db.Conn, "select by_dblink(), by_wrapper()")
	const visits = "select array_agg(how order by how) from visits"
	want(t, far.Conn, visits, "{dblink,refresh,wrapper}") // so each way is open in the source

	eachWay(t, db, func(t *testing.T, source Source) {
		c := mustCopy(t, source)
		if got := answer(t, c.DB, "traveller", "by_dblink()"); got != undefinedFunction {
			t.Errorf("by_dblink() gives %s, want no such function", got)
		}
		pgtest.Exec(t, c.Conn, "select by_wrapper()")
		want(t, far.Conn, visits, "{dblink,refresh,wrapper}")
		want(t, c.Conn, visits, "{wrapper}")
		want(t, c.Conn, "table visit_count", "0")
		want(t, c.Conn, "table local", "1")
		want(t, c.Conn, "to_regproc('smuggled')", "null")
		for _, catalog := range []string{"foreign_server", "user_mapping", "subscription", "publication", "event_trigger"} {
			want(t, c.Conn, "select count(*) from pg_"+catalog, "0")
		}
		warnings := strings.Join(c.Warnings, "\n")
		wantText(t, warnings, "extension dblink", "server far", "foreign table public.visits", "view public.on_linked", "event trigger announce")
		if strings.Contains(warnings, login.Password) {
			t.Errorf("the password shows: %s", warnings)
		}
	})
}

func TestWhatADoBlockMakesIsSweptAway(t *testing.T) {
	c := mustCopy(t, Source{Dump: write(t, "do $$ begin create extension dblink; create extension citext; end $$;")})
	want(t, c.Conn, "select array_agg(extname order by extname) from pg_extension", "{citext,plpgsql}")
	wantText(t, strings.Join(c.Warnings, "\n"), "extension dblink")
}

func TestExtensionsThatAreLeftOutNeedNotBeInstalled(t *testing.T) {
	c := mustCopy(t, Source{Dump: write(t, `CREATE EXTENSION IF NOT EXISTS pg_cron WITH SCHEMA pg_catalog;
CREATE EXTENSION IF NOT EXISTS plpython3u WITH SCHEMA pg_catalog;
CREATE FUNCTION public.notify() RETURNS trigger LANGUAGE plpython3u AS $$ pass $$;
ALTER FUNCTION public.notify() OWNER TO scheduler;
CREATE TABLE public.t (id int);
COPY cron.job (jobid) FROM stdin;
1
\.
SELECT pg_catalog.setval('cron.jobid_seq', 1, true);
CREATE TRIGGER notify AFTER INSERT ON public.t FOR EACH ROW EXECUTE FUNCTION public.notify();
GRANT USAGE ON SCHEMA cron TO scheduler;
INSERT INTO t VALUES (1);`)})
	want(t, c.Conn, "table t", "1")
	wantText(t, strings.Join(c.Warnings, "\n"), "extension pg_cron", "function public.notify", "trigger notify")
}

func TestAPolicyIsNeverLeftOut(t *testing.T) {
	_, err := tryCopy(t, Source{Dump: write(t, `create extension dblink; create table t ();
		create policy p on t as restrictive using (dblink_get_connections() is null);`)}, Options{})
	wantError(t, err, "file.sql:2", "could reach outside")
}

func TestADumpCannotRunAProgram(t *testing.T) {
	dir, err := pgtest.Server(t).TempDir()
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	mark := filepath.Join(dir, "ran")
	run := "copy (select 1) to program 'touch " + mark + "'"

	for reason, sql := range map[string]string{
		"directly":         run,
		"in a DO block":    "do $$ begin " + run + "; end $$",
		"in a function":    "create function f() returns void language sql as $$ " + run + " $$; select f()",
		"in a transaction": "begin; create function f() returns void language sql as $$ " + run + " $$; select f(); commit",
		"in a query":       "create function f() returns int language sql as $$ " + run + "; select 1 $$; create materialized view v as select f()",
	} {
		t.Run(reason, func(t *testing.T) {
			_, err := tryCopy(t, Source{Dump: write(t, sql)}, Options{})
			wantError(t, err, "file.sql:1", "program")
			if _, err := os.Stat(mark); err == nil {
				t.Fatal("the program ran")
			}
		})
	}
}
